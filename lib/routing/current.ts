// Reading the routing from the database, and the copy of it that each process keeps.
import { type Context, perContext } from "@/lib/base/context";
import type { Db } from "@/lib/base/db/database";
import { type Sql, withIsoTimes } from "@/lib/base/db/sql";
import type { Keyring } from "@/lib/base/keyring";
import type { Account, Configuration, DeletedLevel, EventType, Pair } from "@/lib/config/configuration";
import { type Block, PATTERN_LISTS, type Target } from "@/lib/config/fields";
import type { EmergencyStop, LaneEntry, Routing } from "@/lib/config/routing";
import { type Source, withKeyFromVariable } from "@/lib/config/sources";
import type { Watch } from "@/lib/config/watches";
import { EVERYTHING } from "@/lib/events/patterns";
import type { Scope } from "@/lib/events/scope";
import { scrubConfiguration } from "./scrub-configuration";

const cacheOf = perContext((): { routing?: Routing; loading?: Promise<Routing> } => ({}));

/** The routing as of now. */
export async function currentRouting(ctx: Context): Promise<Routing> {
  const [row] = await ctx.db.hot.sql<{ version: number }>("select config_version as version from installation");
  return routingAtLeast(ctx, row?.version ?? 0);
}

/** The configuration as it is committed now. */
export async function currentConfiguration(ctx: Context): Promise<Configuration> {
  return (await currentRouting(ctx)).configuration;
}

/** The routing that was loaded last, for a caller whose statement checks its version. */
export function cachedRouting(ctx: Context): Routing | undefined {
  return cacheOf(ctx).routing;
}

export async function routingAtLeast(ctx: Context, version: number): Promise<Routing> {
  const cache = cacheOf(ctx);
  if (cache.routing?.version === version) return cache.routing;
  // A load that is under way may have begun before that version was committed.
  const begun = await cache.loading;
  if (begun && begun.version >= version) return begun;
  cache.loading ??= load(ctx)
    .then((routing) => (cache.routing = routing))
    .finally(() => (cache.loading = undefined));
  return cache.loading;
}

/**
 * A change may commit between these reads. The version is that of the first, so the result is then loaded again;
 * the lanes are read last and never deleted, so every target in it has one.
 */
async function load(ctx: Context): Promise<Routing> {
  // Ingest and every lane wait for this, so it must not queue behind pages and saves, nor hang with the server.
  const { hot } = ctx.db;
  const configuration = await loadConfiguration(hot, ctx.keyring);
  const stops = await readStops(hot.sql);
  const lanes = await hot.sql<LaneEntry>("select id, target_key, name, state, pauses from lanes");
  return {
    version: configuration.version,
    configuration,
    lanes: new Map(lanes.map((lane) => [lane.target_key, lane])),
    lanesById: new Map(lanes.map((lane) => [lane.id, lane])),
    stops: new Map(stops.map(({ scope, mode }) => [scope, mode])),
  };
}

// The blocks and sources of the last load, by their sealed text. One that has not changed stays the same object, and so
// keeps what the resolver has worked out for it.
const lastOpened = new WeakMap<Keyring, Map<string, object>>();

export async function loadConfiguration(db: Pick<Db, "sql">, keyring: Keyring): Promise<Configuration> {
  const opened = new Map<string, object>();
  const configuration = await readConfiguration(db, (sealed, label) => {
    const key = `${label} ${sealed}`;
    const value = lastOpened.get(keyring)?.get(key) ?? upToDate(JSON.parse(keyring.open(sealed, label)), label);
    opened.set(key, value);
    return value;
  });
  lastOpened.set(keyring, opened);
  scrubConfiguration(configuration);
  return configuration;
}

/**
 * SQL cannot migrate what is sealed, so a block without an `edition` is upgraded each time it is opened. When it was
 * stored, `**` meant `*` and no target had default events. It must not hear more now.
 */
function upToDate({ edition, ...stored }: Block & { edition?: number }, label: string): object {
  if (edition || !stored.targets) return stored;
  const targets = stored.targets.map((entry): Target => {
    const target =
      (label === "global" || entry.define) && !entry.events_add ? { ...entry, events: entry.events ?? [] } : entry;
    for (const list of PATTERN_LISTS) {
      if (target[list]) target[list] = target[list].map((pattern) => (pattern === EVERYTHING ? "*" : pattern));
    }
    return target;
  });
  return { ...stored, targets };
}

interface ConfigurationRow {
  version: number;
  blocks: { scope: Scope; sealed: string }[];
  managed: Scope[];
  accounts: (Account & { scope: Scope })[];
  pairs: Pair[];
  types: EventType[];
  watches: Watch[];
  deleted: (Omit<DeletedLevel, "block"> & { sealed: string })[];
  sources: { name: string; sealed: string }[];
  former: [string, number][];
}

/** One statement, so that the parts belong to one version. */
export async function readConfiguration(
  db: Pick<Db, "sql">,
  open: (sealed: string, label: string) => object,
): Promise<Configuration> {
  const [row] = (await db.sql(`
    select config_version as version,
      (select coalesce(json_agg(blocks order by scope), '[]') from blocks) as blocks,
      (select coalesce(json_agg(scope), '[]') from managed_scopes) as managed,
      (select coalesce(json_agg(accounts order by seq), '[]') from accounts) as accounts,
      (select coalesce(json_agg(pairs order by seq), '[]') from pairs) as pairs,
      (select coalesce(json_agg(event_types order by type), '[]') from event_types) as types,
      (select coalesce(json_agg(watch order by id), '[]') from (select id, settings, managed from watches) watch) as watches,
      (select coalesce(json_agg(deleted_levels order by id), '[]') from deleted_levels) as deleted,
      (select coalesce(json_agg(sources order by name), '[]') from sources) as sources,
      (select coalesce(json_agg(json_build_array(name, last_event_seq)), '[]') from former_sources) as former
    from installation`)) as [ConfigurationRow];
  return {
    version: row.version,
    blocks: new Map(row.blocks.map(({ scope, sealed }) => [scope, open(sealed, scope)])),
    managed: new Set(row.managed),
    accounts: new Map(row.accounts.map(({ scope, ...account }) => [scope, account])),
    pairs: new Map(row.pairs.map((pair) => [pair.uid, pair])),
    eventTypes: new Map(row.types.map((type) => [type.type, type])),
    watches: new Map(row.watches.map((watch) => [watch.id, watch])),
    deleted: row.deleted.map(({ sealed, ...level }) => ({ ...level, block: open(sealed, level.scope) })),
    sources: new Map(
      row.sources.map(({ name, sealed }) => [name, withKeyFromVariable(open(sealed, `source ${name}`) as Source)]),
    ),
    formerSources: new Map(row.former),
  };
}

export function readStops(sql: Sql): Promise<EmergencyStop[]> {
  return withIsoTimes(sql)("select * from emergency_stops order by started_at desc");
}
