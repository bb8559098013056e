import { memoize } from "@/lib/base/memoize";
import type { EffectiveTarget, LaneSettings } from "@/lib/config/fields";
import type { Ready } from "./delivery";

const BATCH_BYTES = 1024 * 1024;

/** Scopes share a lane but may differ in headers, credentials or shaping, and then cannot share a request. */
const requestKeyOf = memoize((target: EffectiveTarget): string =>
  JSON.stringify({ ...target, sources: null, events: null, events_excluded: null }),
);

/** The deliveries of the next request, or until when the batch waits for more. */
export function chooseBatch(
  queue: Ready[],
  { batch, ordered }: LaneSettings,
  now: number,
): Ready[] | { until: number } {
  const first = queue[0] as Ready;
  if (!batch) return [first];
  const until = first.delivery.due_at + batch.max_wait_seconds * 1000;
  if (queue.length < batch.max_events && now < until && !first.delivery.retrying) return { until };

  const chosen: Ready[] = [];
  let bytes = 0;
  for (const ready of queue) {
    const fits =
      ready.delivery.schema_version === first.delivery.schema_version &&
      requestKeyOf(ready.target) === requestKeyOf(first.target);
    if (!fits && ordered) break;
    if (!fits) continue;
    bytes += ready.delivery.bytes;
    if (chosen.length === batch.max_events || (chosen.length > 0 && bytes > BATCH_BYTES)) break;
    chosen.push(ready);
  }
  return chosen;
}
