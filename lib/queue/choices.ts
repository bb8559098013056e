// SQL for which deliveries a lane sends next. The parameters are those of `readDeliveries`.
import { inState } from "./in-state";
import { isRewritten, NO_REWRITE, PASSED, PASSED_OR_NEWER } from "./rewrites/gate";
import { timestamp } from "./time";

const IN_ORDER = "state, event_seq, slot";
const IS_DUE = `due_at <= ${timestamp("$3")}`;

/** `$5` limits ordinary deliveries. */
const gateFor = (order: string, limit: string): string =>
  order === IN_ORDER ? PASSED : limit === "$5" ? NO_REWRITE : PASSED_OR_NEWER;

function pick(condition: string, order: string, limit: string, gate = gateFor(order, limit)): string {
  return `(select * from waiting_deliveries
           where lane_id = $1 and ${condition} and ${gate} and event_seq not in (select unnest($4::bigint[]))
           order by ${order} limit ${limit})`;
}

const IS_FIRST_ATTEMPT = `not priority and ${inState("pending")} and event_seq >= $8`;
const IS_RETRY = `state = 'retrying' and due_at >= ${timestamp("$9")}`;
const FIRST_ATTEMPTS = pick(IS_FIRST_ATTEMPT, IN_ORDER, "$5");
const BY_DUE = "state, due_at, event_seq, slot";
const IS_PRIORITY = `priority and not urgent and due_at >= ${timestamp("$10")}`;
const IS_URGENT = `urgent and due_at >= ${timestamp("$11")}`;
const FIRST_PRIORITY_ATTEMPTS = pick(`${IS_PRIORITY} and ${inState("pending")}`, BY_DUE, "$6");
const FIRST_URGENT_ATTEMPTS = pick(`${IS_URGENT} and ${inState("pending")}`, BY_DUE, "$7");

/** A running replay or backfill queues old events bit by bit. An ordered lane sends nothing newer than the last that it queued. */
const BEHIND_REPLAYS = `event_seq <= (
  select coalesce(min(last_event_seq), ${Number.MAX_SAFE_INTEGER}) from jobs
  where state = 'running' and kind <> 'discard' and (not collected or $1 = any(lanes)))`;
/** Such an old event is behind the lane's position, and must not be passed over. A backfill counts as a replay. */
const POSITION_IN_ORDER = `(select case when sum(count) > 0 then 0 else $8 end from lane_tallies
  where lane_id = $1 and state = 'pending' and cause = 'replay')`;
const inTurn = (state: "pending" | "retrying", from: string): string =>
  pick(`${inState(state)} and event_seq >= ${from} and ${BEHIND_REPLAYS}`, IN_ORDER, "$5");

/** The ways to choose what a lane sends next. `$5` limits ordinary deliveries, `$6` priority ones, `$7` urgent ones. `$8` to `$11` are its position. */
export const CHOICES = {
  due: `${pick(`${IS_URGENT} and ${inState("retrying")} and ${IS_DUE}`, BY_DUE, "$7")} union all ${FIRST_URGENT_ATTEMPTS}
    union all ${pick(`${IS_PRIORITY} and ${inState("retrying")} and ${IS_DUE}`, BY_DUE, "$6")}
    union all ${FIRST_PRIORITY_ATTEMPTS} union all
    (${pick(`not priority and ${IS_RETRY} and ${IS_DUE}`, "due_at, event_seq", "$5")}
     union all ${FIRST_ATTEMPTS} limit $5)`,
  /** Due or not: a retry that is not due holds back what is behind it. */
  ordered: `${inTurn("pending", POSITION_IN_ORDER)} union all ${inTurn("retrying", "0")}
    order by event_seq limit $5`,
  /** For a probe, the delivery whose last attempt is longest ago. One that has had none comes first. */
  held: `${FIRST_URGENT_ATTEMPTS} union all ${pick(`urgent and ${inState("retrying")}`, "last_attempt_at, event_seq", "$7")}
    union all ${FIRST_PRIORITY_ATTEMPTS} union all
    (${FIRST_ATTEMPTS} union all ${pick("not urgent and state = 'retrying'", "last_attempt_at, event_seq", "$5")} limit $5)`,
  only: `select waiting.* from unnest($4::bigint[]) as wanted (seq),
    lateral (select * from waiting_deliveries where event_seq = wanted.seq offset 0) waiting where lane_id = $1`,
};

/** The order picks the index. */
const none = (condition: string, order: string): string =>
  `(select 1 from waiting_deliveries where lane_id = $1 and ${condition} order by ${order} limit 1) is null`;
const noPriority = (state: "pending" | "retrying"): string =>
  none(`priority and ${inState(state)} and due_at >= ${timestamp("least($10, $11)")}`, "state, due_at");

/** The same as `due`, while nothing but ordinary first attempts waits. */
export const PLAIN = {
  choice: pick(IS_FIRST_ATTEMPT, IN_ORDER, "$5", "true"),
  applies: `${noPriority("pending")} and ${noPriority("retrying")}
    and ${none(IS_RETRY, "due_at")} and not ${isRewritten("$1")}`,
};
