import { isDeepStrictEqual } from "node:util";
import type { Db } from "@/lib/base/db/database";
import { type Configuration, isConfigured, isKnownType, MOST_RECORDS, type Pair } from "@/lib/config/configuration";
import { accountMeant, placeOfPair, verdictOn } from "@/lib/config/place";
import type { Sighting } from "@/lib/events/event";
import { type AccountRef, accountScope, pairScope } from "@/lib/events/scope";
import { readConfiguration } from "@/lib/routing/load";
import { bumpConfigVersion, lockConfiguration, storeRecords } from "@/lib/routing/store";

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
