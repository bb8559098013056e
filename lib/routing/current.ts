import { type Context, perContext } from "@/lib/base/context";
import type { Configuration } from "@/lib/config/configuration";
import type { LaneEntry, Routing, StopMode } from "@/lib/config/routing";
import { loadConfiguration } from "./load";

const cacheOf = perContext((): { routing?: Routing; loading?: Promise<Routing> } => ({}));

/** The routing as of now. */
export async function currentRouting(ctx: Context): Promise<Routing> {
  const [row] = await ctx.db.hot.sql<{ version: number }>("select config_version as version from installation");
  return routingAtLeast(ctx, row?.version ?? 0);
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
  const stops = await hot.sql<{ scope: string; mode: StopMode }>("select scope, mode from emergency_stops");
  const lanes = await hot.sql<LaneEntry>("select id, target_key, name, state, pauses from lanes");
  return {
    version: configuration.version,
    configuration,
    lanes: new Map(lanes.map((lane) => [lane.target_key, lane])),
    lanesById: new Map(lanes.map((lane) => [lane.id, lane])),
    stops: new Map(stops.map(({ scope, mode }) => [scope, mode])),
  };
}

/** The configuration as it is committed now. */
export async function currentConfiguration(ctx: Context): Promise<Configuration> {
  return (await currentRouting(ctx)).configuration;
}
