import type { Context } from "@/lib/base/context";
import { withIsoTimes } from "@/lib/base/db/sql";
import { notFound } from "@/lib/base/errors";
import { rowId } from "@/lib/base/paging";
import { lanesOf } from "@/lib/config/lanes";
import { type Category, type HoldReason, STATES } from "@/lib/events/delivery";
import type { Scope } from "@/lib/events/scope";
import { viewBy } from "@/lib/history/view";
import { currentConfiguration } from "@/lib/routing/current";
import { PAYLOAD_REFUSALS } from "@/lib/transport/failure-words";
import { PAYLOAD_REJECTIONS } from "@/lib/transport/http/outcome";
import { type BacklogCounts, backlogSchema, type LaneView } from "./schemas";

/** Its times are ISO text, as in the API, and so can be compared as they are. */
export interface LaneRow
  extends BacklogCounts,
    Pick<LaneView, "target_key" | "name" | "state" | "removed" | "created_at" | "paused_at">,
    Pick<LaneView, "breaker_opened_at" | "next_probe_at"> {
  id: number;
  scope: Scope;
  /** Neither removed nor disabled, nor switched off in every scope. */
  in_use: boolean;
  down: boolean;
  /** It would be down, but has nothing left to send that could show whether it still is. */
  untried: boolean;
  /** Its latest test, if that failed and no delivery has got through since. */
  failed_test: { failed_at: string; category: Category; error_code: string | null; status: number | null } | null;
  /** Its backlog is being moved, or made dead letters. */
  rewritten: boolean;
  /** Since when it has had requests in flight and no answer. */
  unanswered_since: string | null;
  /** Null once it has passed. */
  hold_until: string | null;
  failing_since: string | null;
  last_attempt_at: string | null;
  /** Those whom the last mail did not reach, and who are still among its recipients. */
  refused_recipients: string[];
  last_failure_code: string | null;
  last_failure_status: number | null;
  discarded: number;
  /** The part of `oldest_due_seconds` that nobody asked for, by a pause or with a batch's wait. */
  behind_seconds: number;
  /** The oldest delivery that waits for a retry. */
  first_retry: { event_seq: number; slot: number; due_at: string; first_attempt_at: number | null } | null;
  /** Of the messages to a person that are held, the one that is due first. */
  first_held: { held: HoldReason; due_at: string } | null;
  /** The database's clock. */
  now: string;
}

const WAITING = "waiting_deliveries where lane_id = any(array[lane.id])";

const dueFirst = (state: string): string => `case when ${state} > 0 then (
  select due_at from ${WAITING} and state = '${state}' order by lane_id, due_at limit 1) end`;

/** Over HTTP the status tells, unless a format has read a cause from the answer. Elsewhere the code does. */
const REFUSED_A_PAYLOAD = `(last_failure_code in ('${PAYLOAD_REFUSALS.join("', '")}')
  or last_failure_code is null and last_failure_status in (${PAYLOAD_REJECTIONS}))`;

/**
 * SQL over `lanes`. A receiver that refuses a payload is up, and whoever disabled a target knows that it takes nothing.
 * The egress rules stop every request, though the breaker does not count that.
 */
export const IS_DOWN = `(state <> 'disabled' and removed_at is null and (breaker_opened_at is not null
  or (breaker_failures >= 3 and ${REFUSED_A_PAYLOAD} is not true)
  or (failed_tries >= 3 and last_failure_category is not distinct from 'egress_denied')))`;

function count(state: string): string {
  return `coalesce(sum(count) filter (where state = '${state}'), 0)::bigint as ${state}`;
}

const READ_LANES = `
  select id, target_key, scope, name, state, removed_at is not null as removed, created_at, paused_at,
         breaker_opened_at, next_probe_at, case when hold_until > now() then hold_until end as hold_until, failing_since,
         last_attempt_at, last_delivered_at, last_failure_category, last_failure_code,
         last_failure_status, refused_recipients, counts.*, now(), ${IS_DOWN} as down,
         id in (select unnest(rewrites.lanes || into_lanes) from rewrites where holds) as rewritten,
         (select to_json(test) from failed_tests test
          where lane_id = lane.id and failed_at > coalesce(last_delivered_at, '-infinity')) as failed_test,
         (select to_timestamp((unanswered->>lane.id::text)::float8 / 1000) from workers
          where id = lane.worker_id and lease_until > now()) as unanswered_since,
         greatest(0, round(extract(epoch from now() - least(${dueFirst("pending")}, ${dueFirst("retrying")})), 3))::float8
           as oldest_due_seconds,
         case when retrying > 0 then (
           select json_build_object('event_seq', event_seq, 'slot', slot, 'due_at', due_at, 'first_attempt_at', history -> 0 -> 'at')
           from ${WAITING} and state = 'retrying' order by lane_id, event_seq limit 1) end as first_retry,
         case when pending > 0 then (
           select json_build_object('held', held, 'due_at', due_at) from ${WAITING} and state = 'pending'
             and due_at > now() and held is not null order by lane_id, due_at limit 1) end as first_held
  from lanes lane, lateral (select ${STATES.map(count)} from lane_tallies where lane_id = lane.id) counts
  where :id::int is null or id = :id order by id desc`;
type StoredLane = Omit<LaneRow, "in_use" | "untried" | "behind_seconds">;

/** One lane or every lane, removed ones too, newest first. The cost follows the lanes, not their deliveries. */
export async function readLaneRows(ctx: Context, id?: number): Promise<LaneRow[]> {
  const configured = lanesOf(await currentConfiguration(ctx));
  const rows = await ctx.db.byIndex((sql) => withIsoTimes(sql)<StoredLane>(READ_LANES, { id }));
  return rows.map((row) => {
    const lane = configured.get(row.target_key);
    const in_use = row.state !== "disabled" && !!lane?.uses.length;
    const late = row.oldest_due_seconds - (lane?.target.batch?.max_wait_seconds ?? 0);
    const behind_seconds = in_use && row.state === "active" && !row.rewritten ? Math.max(0, late) : 0;
    const isRecipient = (address: string) => lane?.uses.some(({ target }) => target.email?.to.includes(address));
    const refused_recipients = row.refused_recipients.filter(isRecipient);
    const isFailing = row.down && in_use;
    const down = isFailing && row.pending + row.retrying + row.dead_letter > 0;
    return { ...row, refused_recipients, in_use, down, untried: isFailing && !down, behind_seconds };
  });
}

export async function findLane(ctx: Context, id: string): Promise<LaneRow> {
  const [row] = await readLaneRows(ctx, rowId(id));
  if (!row) throw notFound("target with this id");
  return row;
}

export function backlogOf(row: LaneRow): BacklogCounts {
  return viewBy(backlogSchema, row);
}
