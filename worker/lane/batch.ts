import type { EffectiveTarget, LaneSettings } from "@/lib/config/fields";
import type { Delivery } from "@/lib/queue/read";

/** A delivery that has been resolved, and waits in memory for its request. */
export interface Ready {
  delivery: Delivery;
  target: EffectiveTarget;
}

const BATCH_BYTES = 1024 * 1024;

const likenesses = new WeakMap<EffectiveTarget, string>();

/** Scopes share a lane but may differ in headers, credentials or shaping, and then cannot share a request. */
function likenessOf(target: EffectiveTarget): string {
  let likeness = likenesses.get(target);
  if (!likeness) {
    likeness = JSON.stringify({ ...target, sources: null, events: null, events_excluded: null });
    likenesses.set(target, likeness);
  }
  return likeness;
}

/** Takes the next request's deliveries off the queue, or says until when the batch waits for more. */
export function takeBatch(queue: Ready[], { batch, ordered }: LaneSettings, now: number): Ready[] | { until: number } {
  const [first] = queue;
  if (!first) return [];
  if (!batch) return [queue.shift() as Ready];
  const until = first.delivery.due_at + batch.max_wait_seconds * 1000;
  if (queue.length < batch.max_events && now < until && !first.delivery.retrying) return { until };

  const taken = new Set<Ready>();
  let bytes = 0;
  for (const ready of queue) {
    const fits =
      ready.delivery.schema_version === first.delivery.schema_version &&
      likenessOf(ready.target) === likenessOf(first.target);
    if (!fits && ordered) break;
    if (!fits) continue;
    bytes += ready.delivery.bytes;
    if (taken.size === batch.max_events || (taken.size > 0 && bytes > BATCH_BYTES)) break;
    taken.add(ready);
  }
  queue.splice(0, queue.length, ...queue.filter((ready) => !taken.has(ready)));
  return [...taken];
}
