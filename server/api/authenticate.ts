import { hash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { type Actor, allows, type Role } from "@/lib/access/roles";
import type { Context } from "@/lib/context";
import { TierhookError } from "@/lib/errors";

/** Says who sent the request, or refuses it. */
export async function authorize(ctx: Context, request: IncomingMessage, needed: Role): Promise<Actor> {
  const known = ctx.settings.TIERHOOK_ADMIN_TOKEN;
  const given = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1];
  if (!known || !given || !timingSafeEqual(hash("sha256", given, "buffer"), hash("sha256", known, "buffer"))) {
    throw new TierhookError("unauthenticated", "Sign in, or send an API token as Authorization: Bearer <token>.");
  }
  const actor: Actor = { kind: "token", id: "environment", name: "TIERHOOK_ADMIN_TOKEN", role: "admin" };
  if (!allows(actor.role, needed)) throw new TierhookError("forbidden", `This needs the ${needed} role.`);
  return actor;
}
