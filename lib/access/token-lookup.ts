import { hash, randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Context, perContext } from "@/lib/context";
import { withinDeadline } from "@/lib/db/deadline";
import type { Actor, Role } from "./roles";

/** How long one look at the database answers for a token. Ingest would otherwise pay a round trip a request. */
const LOOKUP_LIFE_MS = 250;

interface Lookup {
  goodUntil: number;
  actor: Promise<Actor | null>;
}

/** By the token's hash, so that the time a comparison takes says nothing about a token. */
const lookupsOf = perContext(({ settings }) => {
  const lookups = new Map<string, Lookup>();
  const token = settings.TIERHOOK_ADMIN_TOKEN;
  if (token) lookups.set(hashToken(token), unstoredAdmin("TIERHOOK_ADMIN_TOKEN"));
  return lookups;
});

export function generateToken(): string {
  return `thk_${randomBytes(32).toString("base64url")}`;
}

export function hashToken(token: string): string {
  return hash("sha256", token);
}

/** Whose token this is. Rejects when the database cannot say. */
export function actorOfToken(ctx: Context, token: string): Promise<Actor | null> {
  const lookups = lookupsOf(ctx);
  const key = hashToken(token);
  const now = performance.now();
  const known = lookups.get(key);
  if (known && now < known.goodUntil) return known.actor;

  const actor = withinDeadline(lookUp(ctx, key));
  lookups.set(key, { goodUntil: now + LOOKUP_LIFE_MS, actor });
  // Only real tokens are kept, so guesses cannot fill the memory.
  const forget = (): boolean => lookups.delete(key);
  actor.then((found) => found ?? forget(), forget);
  return actor;
}

/** Once this resolves, no web process on any machine relies on what it read before the call. */
export function outlastLookups(): Promise<void> {
  return sleep(LOOKUP_LIFE_MS + 10);
}

/** Makes a token an admin's for as long as this process runs. */
export function admitToken(ctx: Context, token: string, name: string): void {
  lookupsOf(ctx).set(hashToken(token), unstoredAdmin(name));
}

function unstoredAdmin(name: string): Lookup {
  return { goodUntil: Infinity, actor: Promise.resolve({ kind: "token", id: name, name, role: "admin" }) };
}

async function lookUp(ctx: Context, key: string): Promise<Actor | null> {
  // On the connections of ingest, which must not wait behind a slow page.
  const [row] = await ctx.db.hot.sql<{ id: number; name: string; role: Role; used_lately: boolean | null }>(
    "select id, name, role, last_used_at > now() - interval '1 minute' as used_lately from api_tokens where hash = $1",
    [key],
  );
  if (!row) return null;
  if (!row.used_lately) {
    // A database that cannot be written to must still let its readers in.
    await ctx.db.hot
      .sql("update api_tokens set last_used_at = now() where id = $1", [row.id])
      .catch((err) => ctx.log.debug({ err }, "a token's last use was not recorded"));
  }
  return { kind: "token", id: String(row.id), name: row.name, role: row.role };
}
