import { setTimeout as delay } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { type Context, perContext } from "@/lib/base/context";
import type { Db } from "@/lib/base/db/database";
import { type Configuration, isConfigured, isKnownType, MOST_RECORDS, type Pair } from "@/lib/config/configuration";
import { accountMeant, placeOfPair, verdictOn } from "@/lib/config/place";
import type { Sighting } from "@/lib/events/event";
import { type AccountRef, accountScope, pairScope } from "@/lib/events/scope";
import { cachedRouting, currentRouting, readConfiguration } from "@/lib/routing/current";
import { bumpConfigVersion, lockConfiguration, storeRecords } from "@/lib/routing/store";

/** A long change of the configuration makes this wait, and a producer must not wait with it. */
const PATIENCE_MS = 1000;

/** Each record makes every process load the configuration again, and a pair's label may differ in every event. */
const REVISE_EVERY_MS = 600_000;

const roundsOf = perContext(() => ({ gathered: [] as Sighting[], last: Promise.resolve() }));
const revisionsOf = perContext(() => ({ byPair: new Map<string | null, Sighting>(), dueAt: 0 }));

/**
 * Remembers the types, accounts and pairs that stored events are the first to name. It never fails:
 * the events are safe already, and the next one that names the same brings it up again.
 */
export async function discover(ctx: Context, sightings: Sighting[]): Promise<void> {
  const routing = cachedRouting(ctx);
  const unknown = routing ? worthRecording(ctx, routing.configuration, sightings) : sightings;
  if (unknown.length === 0) return;

  const rounds = roundsOf(ctx);
  if (rounds.gathered.length === 0) rounds.last = rounds.last.then(() => rememberNew(ctx, rounds.gathered.splice(0)));
  rounds.gathered.push(...unknown);
  await Promise.race([rounds.last, delay(PATIENCE_MS, undefined, { ref: false })]);
}

/** What is new, at once. What only describes a known pair differently is kept, the latest for each, until that is due. */
function worthRecording(ctx: Context, configuration: Configuration, sightings: Sighting[]): Sighting[] {
  const revisions = revisionsOf(ctx);
  const { byPair } = revisions;
  const unknown = unknownIn(configuration, sightings);
  if (unknown.length + byPair.size === 0) return [];

  const news = unknownIn(configuration, unknown, false);
  for (const { subject } of sightings) byPair.delete(subject.pair);
  const isNews = new Set(news);
  // Copied, so that the events' payloads are not kept.
  for (const { type, subject, pair_label, local_path, remote_folder_id } of unknown.filter((one) => !isNews.has(one))) {
    byPair.set(subject.pair, { type, subject, pair_label, local_path, remote_folder_id });
  }
  if (byPair.size === 0 || performance.now() < revisions.dueAt) return news;
  revisions.dueAt = performance.now() + REVISE_EVERY_MS;
  const revised = [...byPair.values()];
  byPair.clear();
  return [...news, ...revised];
}

async function rememberNew(ctx: Context, sightings: Sighting[]): Promise<void> {
  try {
    const unknown = unknownIn((await currentRouting(ctx)).configuration, sightings);
    if (unknown.length === 0) return;
    await ctx.db.transaction((tx) => remember(tx, unknown));
  } catch (error) {
    ctx.log.warn({ err: error }, "could not remember a new event type, account or pair");
  }
}

/** The sightings that would teach the configuration something. Without `revise`, a pair only has its blanks filled in. */
export function unknownIn(configuration: Configuration, sightings: Sighting[], revise = true): Sighting[] {
  const pairs = changedPairs(configuration, sightings, revise);
  return sightings.filter(
    ({ type, subject }) =>
      isNewType(configuration, type) ||
      isNewAccount(configuration, type, subject.account) ||
      (subject.pair !== null && pairs.has(subject.pair)),
  );
}

/** Records new types, accounts and pairs, and the events that disagree with a pair's record. */
export async function remember(tx: Pick<Db, "sql">, sightings: Sighting[]): Promise<void> {
  await lockConfiguration(tx);
  // Only whether a scope has a block matters here, so none is opened.
  const before = await readConfiguration(tx, () => ({}));
  const accounts = new Map(before.accounts);
  const eventTypes = new Map(before.eventTypes);
  for (const { type, subject } of sightings) {
    if (isNewType(before, type)) eventTypes.set(type, { type, description: "", discovered: true });
    if (subject.account && isNewAccount(before, type, subject.account)) {
      accounts.set(accountScope(subject.account), { ...subject.account, seq: 0, discovered: true });
    }
  }
  const pairs = new Map([...before.pairs, ...changedPairs(before, sightings)]);
  await storeRecords(tx.sql, before, { ...before, accounts, pairs, eventTypes });
  await bumpConfigVersion(tx);
}

function isNewType(configuration: Configuration, type: string): boolean {
  return !isKnownType(configuration, type) && configuration.eventTypes.size < MOST_RECORDS;
}

function isNewAccount(configuration: Configuration, type: string, said: AccountRef | null): boolean {
  // These give an email alone, which would be recorded beside the account that the next event names in full.
  if (type.startsWith("activity.") && !said?.provider) return false;
  const { accounts } = configuration;
  return (
    said !== null && !accounts.has(accountScope(accountMeant(configuration, said))) && accounts.size < MOST_RECORDS
  );
}

/** The pairs that end up different after all the sightings. */
function changedPairs(configuration: Configuration, sightings: Sighting[], revise = true): Map<string, Pair> {
  const changed = new Map<string, Pair>();
  for (const sighting of sightings) {
    const uid = sighting.subject.pair;
    if (!uid) continue;
    const known = changed.get(uid) ?? configuration.pairs.get(uid);
    if (!known && configuration.pairs.size >= MOST_RECORDS) continue;
    const pair = pairAfter(configuration, known ?? blankPair(uid), sighting, revise);
    if (pair !== known) changed.set(uid, pair);
  }
  for (const [uid, pair] of changed) if (isDeepStrictEqual(pair, configuration.pairs.get(uid))) changed.delete(uid);
  return changed;
}

function blankPair(uid: string): Pair {
  const blank = { label: "", provider: "", account_id: "", local_path: "", remote_folder_id: "" };
  return { uid, ...blank, seq: 0, discovered: true, seen_under: null };
}

/** The pair after one sighting: the same object if that told nothing new. */
function pairAfter(configuration: Configuration, known: Pair, sighting: Sighting, revise: boolean): Pair {
  let pair = known;
  const open = !isConfigured(configuration, pairScope(pair.uid), pair);
  const learn = (field: keyof Pair, said: string | undefined): void => {
    if (!open || !said || said === pair[field] || (pair[field] && !revise)) return;
    const text = asOneLine(said);
    if (text !== pair[field]) pair = { ...pair, [field]: text };
  };
  learn("label", sighting.pair_label);
  learn("local_path", sighting.local_path);
  learn("remote_folder_id", sighting.remote_folder_id);

  const said = sighting.subject.account;
  if (!said) return pair;
  const verdict = verdictOn(configuration, pair, said);
  if (verdict === "moves") {
    // An account with settings keeps its pairs, so a move to one decides where later events go.
    const { account } = placeOfPair(configuration, pair.uid, said);
    const matters = !pair.account_id || (account && configuration.blocks.has(accountScope(account)));
    return revise || matters ? { ...pair, provider: said.provider, account_id: said.email, seen_under: null } : pair;
  }
  return verdict === "agrees" || pair.seen_under ? pair : { ...pair, seen_under: accountScope(said) };
}

function asOneLine(text: string): string {
  return text.slice(0, 4096).replace(/[\p{Cc}\p{Cs}]/gu, "\uFFFD");
}
