// SQL for the statements that read a lane's deliveries. While a rewrite is under way, they see only those that it has
// passed, and priority ones that are newer than it. The lane's id is `$1`.

/** `id > 0` gives connections that may only use indexes one to use. */
const holding = (lane: string): string =>
  `rewrites where rewrites.id > 0 and holds and (${lane} = any(rewrites.lanes) or ${lane} = any(into_lanes))`;

export const isRewritten = (lane: string): string => `exists (select from ${holding(lane)})`;

/** Comes first in a statement that uses the conditions below. A move from several lanes is in order only in the last. */
export const WITH_GATE = `with gate as materialized (
  select count(*) = 0 as open, coalesce(max(version), 0) as version,
         coalesce(min(case when cardinality(lanes) = 1 or (lanes[1] = $1 and $1 <> all(into_lanes))
                           then last_event_seq else 0 end), ${Number.MAX_SAFE_INTEGER}) as reached
  from ${holding("$1::int")})`;

/** For deliveries that are read in the order of their events. */
export const PASSED = "event_seq <= (select reached from gate)";
/** For those that are read by time, where looking for the ones that it has passed would read them all. */
export const NO_REWRITE = "(select open from gate)";
export const PASSED_OR_NEWER = `(queued_under >= (select version from gate) or ${PASSED})`;
