import { notFound } from "@/lib/base/errors";
import { memoize } from "@/lib/base/memoize";
import { CATALOGUE } from "@/lib/events/catalogue/catalogue";
import { covers, EVERYTHING, prefixOf } from "@/lib/events/patterns";
import { type AccountRef, pairScope, type Scope } from "@/lib/events/scope";
import type { Block } from "./fields";
import type { Source } from "./sources";
import type { Watch } from "./watches";

interface Listed {
  /** Orders the lists. 0 until the record is stored. */
  seq: number;
  /** Made by ingest, and not yet adopted by a person. */
  discovered: boolean;
}

export interface Account extends AccountRef, Listed {}

export interface Pair extends Listed {
  uid: string;
  label: string;
  provider: string;
  account_id: string;
  local_path: string;
  remote_folder_id: string;
  /** The scope of another account that an event named for this pair. */
  seen_under: string | null;
}

export interface EventType {
  type: string;
  description: string;
  discovered: boolean;
}

/** A deleted account or pair as it was. */
export interface DeletedLevel {
  /** Absent until it is stored. */
  id?: number;
  scope: Scope;
  /** The newest event at that time. */
  last_event_seq: number;
  record: Account | Pair;
  block: Block;
}

/** Everything that decides where events go. It is never changed: an edit makes a new one that shares the rest. */
export interface Configuration {
  version: number;
  /** A scope that sets nothing has no block. */
  blocks: ReadonlyMap<Scope, Block>;
  /** The scopes that the configuration file owns. */
  managed: ReadonlySet<Scope>;
  accounts: ReadonlyMap<Scope, Account>;
  /** By uid. */
  pairs: ReadonlyMap<string, Pair>;
  /** The types beyond the catalogue: seen at ingest, or added by a user. */
  eventTypes: ReadonlyMap<string, EventType>;
  /** By id. */
  watches: ReadonlyMap<string, Watch>;
  /** Oldest first. They still bind the events that came before their deletion. */
  deleted: readonly DeletedLevel[];
  /** By name. */
  sources: ReadonlyMap<string, Source>;
  /** The names that sources had, each with the newest event at the time when it was given up. */
  formerSources: ReadonlyMap<string, number>;
}

/**
 * Every process holds the accounts, pairs and event types in memory. A file may list this many of each, and past it
 * events are still routed but add no record.
 */
export const MOST_RECORDS = 10_000;

export const EMPTY_CONFIGURATION: Configuration = {
  version: 0,
  blocks: new Map(),
  managed: new Set(),
  accounts: new Map(),
  pairs: new Map(),
  eventTypes: new Map(),
  watches: new Map(),
  deleted: [],
  sources: new Map(),
  formerSources: new Map(),
};

/** Works `compute` out once for each configuration. */
export const perConfiguration: <Value>(compute: (of: Configuration) => Value) => (of: Configuration) => Value = memoize;

/** Global, then the accounts, then the pairs. */
export const scopesOf = perConfiguration(({ accounts, pairs }): Scope[] => [
  "global",
  ...accounts.keys(),
  ...[...pairs.keys()].map(pairScope),
]);

export function pairAt(configuration: Configuration, scope: Scope): Pair | undefined {
  return scope.startsWith("pair:") ? configuration.pairs.get(scope.slice("pair:".length)) : undefined;
}

/** What people call a scope. */
export function labelOf(configuration: Configuration, scope: Scope): string {
  const pair = pairAt(configuration, scope);
  return pair ? pair.label || pair.local_path || pair.uid : (configuration.accounts.get(scope)?.email ?? scope);
}

export function hasScope(configuration: Configuration, scope: Scope): boolean {
  return scope === "global" || configuration.accounts.has(scope) || pairAt(configuration, scope) !== undefined;
}

export function requireScope(configuration: Configuration, scope: Scope): void {
  if (!hasScope(configuration, scope)) throw notFound(scope.replace(":", " "));
}

export function requirePair({ pairs }: Configuration, uid: string): Pair {
  const pair = pairs.get(uid);
  if (!pair) throw notFound(`pair ${uid}`);
  return pair;
}

export function requireSource({ sources }: Configuration, idOrName: string): Source {
  const source = sources.get(idOrName) ?? [...sources.values()].find(({ id }) => id === idOrName);
  if (!source) throw notFound(`source ${idOrName}`);
  return source;
}

/** Whether the type is a source's. For a stored event, a source that has since been deleted or renamed counts too. */
export function isOfSource({ sources, formerSources }: Configuration, type: string, eventSeq?: number): boolean {
  const name = prefixOf(type);
  return sources.has(name) || (eventSeq !== undefined && eventSeq <= (formerSources.get(name) ?? 0));
}

/** Whether a person made the record or gave it settings, or the configuration file owns it. Events leave such a record alone. */
export function isConfigured(configuration: Configuration, scope: Scope, record: Listed): boolean {
  return !record.discovered || configuration.blocks.has(scope) || configuration.managed.has(scope);
}

/** The label that a person chose or kept for a pair. In messages it beats the one that its events carry. */
export function configuredLabel(configuration: Configuration, uid: string | null): string | undefined {
  const pair = uid === null ? undefined : configuration.pairs.get(uid);
  return (pair && isConfigured(configuration, pairScope(pair.uid), pair) && pair.label) || undefined;
}

export function allowsPrivateAddresses({ blocks }: Configuration): boolean {
  return blocks.get("global")?.allow_private_addresses ?? true;
}

/** The catalogue, the types seen at ingest and those a user added. */
export const knownTypes = perConfiguration(
  ({ eventTypes }): ReadonlySet<string> => new Set([...CATALOGUE.map(({ type }) => type), ...eventTypes.keys()]),
);

export function isKnownType(configuration: Configuration, type: string): boolean {
  return knownTypes(configuration).has(type);
}

/** The known types, and the usual patterns for them. */
export const knownPatterns = perConfiguration((configuration): ReadonlySet<string> => {
  const types = [...knownTypes(configuration)];
  const patterns = types
    .filter((type) => !isOfSource(configuration, type))
    .flatMap((type) =>
      [...type.matchAll(/\./g)]
        .flatMap(({ index }) => [`${type.slice(0, index)}.*`, `*${type.slice(index)}`])
        .filter((pattern) => covers(pattern, type)),
    );
  const ofSources = [...configuration.sources.keys()].map((name) => `${name}.*`);
  return new Set([...types, ...patterns, ...ofSources, "*", EVERYTHING]);
});
