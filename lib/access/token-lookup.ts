import { hash, randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Context, perContext } from "@/lib/base/context";
import { withinDeadline } from "@/lib/base/db/unavailable";
import { scrubFromLogs } from "@/lib/base/log";
import type { Actor, Role } from "@/lib/base/roles";
import { writeLocalToken } from "./local-token-file";

/** How long one look at the database answers for a token. Ingest would otherwise pay a round trip a request. */
const LOOKUP_LIFE_MS = 250;

/** What is known of a token. One that was revoked keeps its name, and acts as nobody. */
interface Holder {
  name: string;
  actor: Actor | null;
}

interface Lookup {
  goodUntil: number;
  holder: Promise<Holder | undefined>;
}

/** By the token's hash, so that the time a comparison takes says nothing about a token. */
const lookupsOf = perContext(({ settings }) => {
  const lookups = new Map<string, Lookup>();
  const token = settings.TIERHOOK_ADMIN_TOKEN;
  if (token) lookups.set(hashToken(token), unstoredAdmin("TIERHOOK_ADMIN_TOKEN"));
  return lookups;
});

const roundsOf = perContext(() => ({ gathered: [] as string[], last: Promise.resolve(new Map<string, Holder>()) }));

export function generateToken(): string {
  return `thk_${randomBytes(32).toString("base64url")}`;
}

export function hashToken(token: string): string {
  return hash("sha256", token);
}

/** Whose token this is. Rejects when the database cannot say. */
export async function actorOfToken(ctx: Context, token: string): Promise<Actor | null> {
  return (await holderOfToken(ctx, token))?.actor ?? null;
}

export function holderOfToken(ctx: Context, token: string): Promise<Holder | undefined> {
  const lookups = lookupsOf(ctx);
  const key = hashToken(token);
  const now = performance.now();
  const known = lookups.get(key);
  if (known && now < known.goodUntil) return known.holder;

  const holder = withinDeadline(lookUp(ctx, key));
  lookups.set(key, { goodUntil: now + LOOKUP_LIFE_MS, holder });
  // Only real tokens are kept for longer, so guesses cannot fill the memory.
  const forget = (): boolean => lookups.delete(key);
  holder.then((found) => found ?? setTimeout(forget, LOOKUP_LIFE_MS).unref(), forget);
  return holder;
}

/** Once this resolves, no web process on any machine relies on what it read before the call. */
export function waitOutTokenCaches(): Promise<void> {
  return sleep(LOOKUP_LIFE_MS + 10);
}

/** Lets in whoever can read the data directory, as an admin, until this web process ends. */
export async function issueLocalToken(ctx: Context, url: string): Promise<void> {
  const token = generateToken();
  scrubFromLogs([token]);
  lookupsOf(ctx).set(hashToken(token), unstoredAdmin("local CLI"));
  await writeLocalToken(ctx.settings.TIERHOOK_DATA_DIR, { url, token });
}

function unstoredAdmin(name: string): Lookup {
  const actor: Actor = { kind: "token", id: name, name, role: "admin" };
  return { goodUntil: Infinity, holder: Promise.resolve({ name, actor }) };
}

/** Tokens that come during one statement share the next, so a flood of guesses holds one connection. */
async function lookUp(ctx: Context, key: string): Promise<Holder | undefined> {
  const rounds = roundsOf(ctx);
  const read = (): Promise<Map<string, Holder>> => readHolders(ctx, rounds.gathered.splice(0));
  if (rounds.gathered.push(key) === 1) rounds.last = rounds.last.then(read, read);
  return (await rounds.last).get(key);
}

async function readHolders(ctx: Context, keys: string[]): Promise<Map<string, Holder>> {
  // On the connections of ingest, which must not wait behind a slow page.
  const rows = await ctx.db.hot.sql<{
    hash: string;
    name: string;
    id: number;
    role: Role | null;
    use_is_stale: boolean;
  }>(
    `select hash, name, id, role, (last_used_at > now() - interval '1 minute') is not true as use_is_stale
     from api_tokens where hash = any($1)
     union all select hash, name, null, null, false from revoked_tokens where hash = any($1)`,
    [keys],
  );
  for (const { id } of rows.filter(({ use_is_stale }) => use_is_stale)) {
    // A database that cannot be written to must still let its readers in.
    await ctx.db.hot
      .sql(
        "update api_tokens set last_used_at = now() where id = (select id from api_tokens where id = $1 for update skip locked)",
        [id],
      )
      .catch((err) => ctx.log.debug({ err }, "a token's last use was not recorded"));
  }
  return new Map(
    rows.map(({ hash, name, id, role }) => [
      hash,
      { name, actor: role && { kind: "token", id: String(id), name, role } },
    ]),
  );
}
