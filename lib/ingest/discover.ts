import { setTimeout as delay } from "node:timers/promises";
import { type Context, perContext } from "@/lib/base/context";
import type { Sighting } from "@/lib/events/event";
import { cachedRouting, currentRouting } from "@/lib/routing/current";
import { remember, unknownIn } from "./remember";

/** A long change of the configuration makes this wait, and a producer must not wait with it. */
const PATIENCE_MS = 1000;

const roundsOf = perContext(() => ({ gathered: [] as Sighting[], last: Promise.resolve() }));

/**
 * Remembers the types, accounts and pairs that stored events are the first to name. It never fails:
 * the events are safe already, and the next one that names the same brings it up again.
 */
export async function discover(ctx: Context, sightings: Sighting[]): Promise<void> {
  const routing = cachedRouting(ctx);
  const unknown = routing ? unknownIn(routing.configuration, sightings) : sightings;
  if (unknown.length === 0) return;

  const rounds = roundsOf(ctx);
  if (rounds.gathered.length === 0) rounds.last = rounds.last.then(() => rememberNew(ctx, rounds.gathered.splice(0)));
  rounds.gathered.push(...unknown);
  await Promise.race([rounds.last, delay(PATIENCE_MS, undefined, { ref: false })]);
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
