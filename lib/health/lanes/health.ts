import { countDeliveries, formatCount, formatDuration } from "@/lib/base/counts";
import type { ConfiguredLane } from "@/lib/config/lanes";
import { deliveryId, HOLD_WORDS } from "@/lib/events/delivery";
import type { DeadLetterGroup } from "@/lib/history/deliveries/schemas";
import { paceOf } from "@/lib/policy/pace";
import { explainFailure } from "@/lib/transport/explain-failure";
import { explainPartlyRefused } from "@/lib/transport/failure-words";
import type { LaneRow } from "./rows";
import type { Health, LaneHold, Reason } from "./schemas";

const BEHIND_SECONDS = 300;
const UNANSWERED_SECONDS = 5;

const isoTime = (time: string | number): string => new Date(time).toISOString();

export function healthOf(row: LaneRow): Health {
  if (row.down) return "down";
  if (row.dead_letter > 0 || reasonOf(row)) return "degraded";
  return row.in_use && row.last_attempt_at ? "healthy" : "idle";
}

/** What is wrong now comes before what is left over from earlier. */
export function reasonOf(row: LaneRow, latestDead?: DeadLetterGroup): Reason | null {
  const [present, late] = [failing(row) ?? unanswered(row) ?? failedTest(row), behind(row)];
  if (present && late && !row.down) return { ...present, cause: `${present.cause} ${late.cause}` };
  return (
    present ?? late ?? partlyRefused(row) ?? retriesLeft(row) ?? (latestDead ? deadLettersLeft(row, latestDead) : null)
  );
}

function failing(row: LaneRow): Reason | undefined {
  const { last_failure_category: category, last_failure_status: status, last_failure_code: error_code } = row;
  const since = row.failing_since ?? row.breaker_opened_at;
  if (!category || !since || !(row.down || row.untried || row.retrying > 0)) return undefined;
  const reason = { ...explainFailure({ category, status, error_code }), category, status, since };
  if (!row.untried) return reason;
  const cause = `Its last attempts failed, and nothing is left to send. ${reason.cause}`;
  return { ...reason, cause, next_step: "Send it a test to see whether it is back." };
}

function failedTest({ failed_test: test, in_use }: LaneRow): Reason | undefined {
  if (!test || !in_use) return undefined;
  const { cause, next_step } = explainFailure(test);
  const words = { cause: `Its last test failed. ${cause}`, next_step: `${next_step} Then test it again.` };
  return { ...words, category: test.category, status: test.status, since: isoTime(test.failed_at) };
}

function unanswered({ unanswered_since: since, failing_since, now, last_delivered_at }: LaneRow): Reason | undefined {
  const seconds = since ? (Date.parse(now) - Date.parse(since)) / 1000 : 0;
  // An answer is on record sooner than the next heartbeat.
  if (!since || seconds < UNANSWERED_SECONDS || since < (last_delivered_at ?? since)) return undefined;
  const next_step = "Check whether it is stuck or overloaded.";
  return withoutFailure("The receiver has not answered yet.", next_step, failing_since ?? since);
}

export function behind({ behind_seconds: seconds, now }: LaneRow): Reason | undefined {
  if (seconds <= BEHIND_SECONDS) return undefined;
  const next_step = "If it does not catch up, check that a worker runs, and raise its concurrency or rate limit.";
  const since = isoTime(Date.parse(now) - seconds * 1000);
  return withoutFailure(`It is ${formatDuration(seconds)} behind.`, next_step, since);
}

function partlyRefused({ refused_recipients, last_delivered_at, now }: LaneRow): Reason | undefined {
  if (refused_recipients.length === 0) return undefined;
  const { cause, next_step } = explainPartlyRefused(refused_recipients);
  return withoutFailure(cause, next_step, last_delivered_at ?? now);
}

/** The lane's last failure is over, and need not be that of these deliveries. */
function retriesLeft({ retrying, first_retry, now }: LaneRow): Reason | undefined {
  if (retrying === 0) return undefined;
  const cause = `${countDeliveries(retrying)} from earlier will be tried again.`;
  return withoutFailure(cause, "Open one to see why it failed.", isoTime(first_retry?.first_attempt_at ?? now));
}

function deadLettersLeft({ last_delivered_at, failing_since }: LaneRow, latest: DeadLetterGroup): Reason {
  const { explanation, category, last_status: status, first_at, last_at } = latest;
  // The trouble began with the first failed attempt, not when the first delivery was given up.
  const since = failing_since && failing_since < first_at ? failing_since : first_at;
  if (!last_delivered_at || last_delivered_at <= last_at) return { ...explanation, category, status, since };
  const cause = `Deliveries arrive, but dead letters are left from earlier. ${explanation.cause}`;
  return { cause, next_step: "Replay or discard them.", category, status, since };
}

function withoutFailure(cause: string, next_step: string, since: string): Reason {
  return { cause, next_step, category: null, status: null, since };
}

function hold(kind: LaneHold["kind"], message: string, until: string | null = null): LaneHold {
  return { kind, message, until, delivery_id: null };
}

/** Why the lane's deliveries wait, if any do or the next one would. */
export function holdOf(row: LaneRow, lane: ConfiguredLane | undefined): LaneHold | null {
  if (row.rewritten) {
    return hold(
      "rewrite",
      "A stop or a change is in force and still being applied to the backlog, so the counts are changing. Other events wait for that, unless they have priority.",
    );
  }
  if (row.state === "disabled" || !lane) return null;
  if (row.state === "paused") return hold("paused", "It is paused. Deliveries queue, and do not age.");
  if (row.pending + row.retrying === 0 && !row.hold_until) return null;
  if (row.breaker_opened_at) {
    const until = row.hold_until && row.hold_until > (row.next_probe_at ?? "") ? row.hold_until : row.next_probe_at;
    return hold("breaker", "The breaker is open. Deliveries wait until a probe gets through.", until);
  }
  if (row.hold_until) return hold("retry_after", "The receiver asked for a pause, with Retry-After.", row.hold_until);
  if (row.next_probe_at) return hold("retry_after", "The receiver is getting too many requests.", row.next_probe_at);
  if (lane.target.ordered && row.first_retry) {
    const message = "It keeps strict order, and the first in line is waiting for a retry.";
    return { ...hold("ordered", message, isoTime(row.first_retry.due_at)), delivery_id: deliveryId(row.first_retry) };
  }
  const rate = lane.target.rate_limit_per_second ?? paceOf(lane.target)?.perSecond ?? Infinity;
  if (rate < Infinity && row.oldest_due_seconds >= 1) {
    const most = rate < 1 ? `one in ${formatCount(1 / rate)} s` : `${formatCount(rate)} a second`;
    return hold("rate_limit", `It sends at most ${most}.`);
  }
  return row.first_held && hold(row.first_held.held, HOLD_WORDS[row.first_held.held], isoTime(row.first_held.due_at));
}
