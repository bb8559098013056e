import { parse } from "hono/utils/cookie";
import { decode } from "next-auth/jwt";
import { actorOfSession } from "@/lib/access/sessions";
import type { Context } from "@/lib/base/context";
import type { Actor } from "@/lib/base/roles";

export function sessionSecret(ctx: Context): string {
  return ctx.keyring.derive("sessions").toString("base64");
}

/**
 * Browsers share cookies among the ports of a host, so the name tells this installation from its neighbours.
 * The https name differs too: a page on plain http may not replace a Secure cookie.
 */
export function cookieName(ctx: Context, purpose: string, secure: boolean): string {
  return `${secure ? "__Host-" : ""}tierhook-${ctx.keyring.id}.${purpose}`;
}

/** Who is signed in, by a request's Cookie header. */
export async function actorOfCookies(ctx: Context, header: string | null | undefined): Promise<Actor | null> {
  const cookies = parse(header ?? "");
  const token = cookies[cookieName(ctx, "session", true)] ?? cookies[cookieName(ctx, "session", false)];
  const claims = await decode({ token, secret: sessionSecret(ctx) }).catch(() => null);
  return claims?.sub ? actorOfSession(ctx, claims.sub) : null;
}
