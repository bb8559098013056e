/** Upper bounds of the latency buckets; one more bucket takes the rest. Stored counts depend on this list. */
export const LATENCY_BOUNDS_MS: readonly number[] = [2, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10000, 30000];

export function latencyBucket(latencyMs: number): number {
  const index = LATENCY_BOUNDS_MS.findIndex((bound) => latencyMs <= bound);
  return index === -1 ? LATENCY_BOUNDS_MS.length : index;
}
