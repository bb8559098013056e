import type { IncomingMessage } from "node:http";
import { actorOfToken } from "@/lib/access/token-lookup";
import type { Context } from "@/lib/base/context";
import { TierhookError } from "@/lib/base/errors";
import { type Actor, allows, type Role } from "@/lib/base/roles";
import { actorOfCookies, firstHop } from "../sign-in";

/** Another scheme may be meant for a proxy in front, which asks for a password of its own. */
export function bearerToken({ headers }: IncomingMessage): string | undefined {
  return /^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1];
}

/** Says who sent the request, or refuses it. */
export async function authorize(ctx: Context, request: IncomingMessage, needed: Role): Promise<Actor> {
  const token = bearerToken(request);
  const actor = await (token ? actorOfToken(ctx, token) : actorOfCookies(ctx, request.headers.cookie));
  if (!actor) {
    const advice = token
      ? "This API token is not known. It may have been deleted."
      : "Sign in, or send an API token as Authorization: Bearer <token>.";
    throw new TierhookError("unauthenticated", advice);
  }
  if (!token && request.method !== "GET" && request.method !== "HEAD" && isFromAnotherOrigin(request)) {
    throw new TierhookError(
      "forbidden",
      "This request comes from another site's page. If it is Tierhook's own, have your proxy pass on the Host header.",
    );
  }
  if (!allows(actor.role, needed)) {
    throw new TierhookError(
      "forbidden",
      `This needs the ${needed} role, and ${actor.name} has the ${actor.role} role.`,
    );
  }
  return actor;
}

/**
 * A browser says where a write comes from, and no page can make it lie. It sends Sec-Fetch-Site over https only, where
 * that holds whatever a proxy does to the host; over plain http there is Origin. With neither, it is not a browser.
 */
function isFromAnotherOrigin({ headers }: IncomingMessage): boolean {
  const site = headers["sec-fetch-site"];
  if (site) return site !== "same-origin";
  if (!headers.origin) return false;
  const host = URL.parse(headers.origin)?.host;
  return !host || (host !== headers.host && host !== firstHop(headers["x-forwarded-host"]));
}
