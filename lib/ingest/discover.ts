import { setTimeout as delay } from "node:timers/promises";
import { type Context, perContext } from "@/lib/base/context";
import type { Configuration } from "@/lib/config/configuration";
import type { Sighting } from "@/lib/events/event";
import { cachedRouting, currentRouting } from "@/lib/routing/current";
import { remember, unknownIn } from "./remember";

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
