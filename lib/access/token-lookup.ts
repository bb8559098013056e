// Whose token a request carries. Ingest asks for each request, so the answer comes from a copy of the table.
import { hash, randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Context, perContext } from "@/lib/base/context";
import { withinDeadline } from "@/lib/base/db/unavailable";
import type { Actor, Role } from "@/lib/base/roles";
import { scrubFromLogs } from "@/lib/base/scrub";
import { writeLocalToken } from "./local-token-file";

const COPY_LIFE_MS = 250;

export function generateToken(): string {
  return `thk_${randomBytes(32).toString("base64url")}`;
}

/** Tokens are compared by this, so that the time a comparison takes says nothing about one. */
export function hashToken(token: string): string {
  return hash("sha256", token);
}

/** What `select` finds, by hash. It is read again once it is old, so a flood of guesses costs the database nothing more. */
function copyOf<Row>(select: string): (ctx: Context) => Promise<Map<string, Row>> {
  const lastOf = perContext(() => ({ goodUntil: 0, rows: Promise.resolve(new Map<string, Row>()) }));
  return (ctx) => {
    const last = lastOf(ctx);
    if (performance.now() < last.goodUntil) return last.rows;
    last.goodUntil = performance.now() + COPY_LIFE_MS;
    // On the connections of ingest, which must not wait behind a slow page.
    const read = withinDeadline(ctx.db.hot.sql<Row & { hash: string }>(select));
    last.rows = read.then((rows) => new Map(rows.map((row) => [row.hash, row])));
    last.rows.catch(() => (last.goodUntil = 0));
    return last.rows;
  };
}

/** Once this resolves, no web process on any machine relies on a copy from before the call. */
export function waitOutTokenCaches(): Promise<void> {
  return sleep(COPY_LIFE_MS + 10);
}

const storedTokens = copyOf<{ id: string; name: string; role: Role; use_is_noted: boolean | null }>(
  "select hash, id::text, name, role, last_used_at > now() - interval '1 minute' as use_is_noted from api_tokens",
);
const revokedTokens = copyOf<{ name: string }>("select hash, name from revoked_tokens");

/** The names of the admins' tokens that only this process knows, by hash. */
const unstoredTokens = perContext(
  ({ settings: { TIERHOOK_ADMIN_TOKEN: token } }) => new Map(token ? [[hashToken(token), "TIERHOOK_ADMIN_TOKEN"]] : []),
);

const NOTE_USE = `
  update api_tokens set last_used_at = now()
  where id = (select id from api_tokens where id = :id for update skip locked)`;

/** Rejects when the database cannot say. */
export async function actorOfToken(ctx: Context, token: string): Promise<Actor | null> {
  const key = hashToken(token);
  const unstored = unstoredTokens(ctx).get(key);
  if (unstored) return { kind: "token", id: unstored, name: unstored, role: "admin" };
  const stored = (await storedTokens(ctx)).get(key);
  if (!stored) return null;
  if (!stored.use_is_noted) {
    stored.use_is_noted = true;
    // A database that cannot be written to must still let its readers in.
    await withinDeadline(ctx.db.hot.sql(NOTE_USE, { id: stored.id })).catch((err) => {
      ctx.log.debug({ err }, "a token's last use was not recorded");
    });
  }
  return { kind: "token", id: stored.id, name: stored.name, role: stored.role };
}

/** A token that was revoked keeps its name. */
export async function nameOfToken(ctx: Context, token: string): Promise<string | undefined> {
  return ((await actorOfToken(ctx, token)) ?? (await revokedTokens(ctx)).get(hashToken(token)))?.name;
}

/** Lets in whoever can read the data directory, as an admin, until this web process ends. */
export async function issueLocalToken(ctx: Context, url: string): Promise<void> {
  const token = generateToken();
  scrubFromLogs([token]);
  unstoredTokens(ctx).set(hashToken(token), "local CLI");
  await writeLocalToken(ctx.settings.TIERHOOK_DATA_DIR, { url, token });
}
