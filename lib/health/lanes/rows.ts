import type { Context } from "@/lib/base/context";
import { byIndex } from "@/lib/base/db/by-index";
import { notFound } from "@/lib/base/errors";
import { rowId } from "@/lib/base/paging";
import { lanesOf } from "@/lib/config/lanes";
import type { LaneState } from "@/lib/config/routing";
import { type Category, type HoldReason, STATES } from "@/lib/events/delivery";
import type { Scope } from "@/lib/events/scope";
import { currentConfiguration } from "@/lib/routing/current";
import { PAYLOAD_REJECTIONS } from "@/lib/transport/http/outcome";
import { PAYLOAD_REFUSALS } from "@/lib/transport/refusals";
import type { BacklogCounts } from "./schemas";

export interface LaneRow {
  id: number;
  target_key: string;
  scope: Scope;
  name: string;
  state: LaneState;
  removed: boolean;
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
  unanswered_since: Date | null;
  created_at: Date;
  paused_at: Date | null;
  breaker_opened_at: Date | null;
  next_probe_at: Date | null;
  /** Null once it has passed. */
  hold_until: Date | null;
  failing_since: Date | null;
  last_attempt_at: Date | null;
  last_delivered_at: Date | null;
  /** Those whom the last mail did not reach, and who are still among its recipients. */
  refused_recipients: string[];
  last_failure_at: Date | null;
  last_failure_category: Category | null;
  last_failure_code: string | null;
  last_failure_status: number | null;
  pending: number;
  retrying: number;
  delivered: number;
  dead_letter: number;
  discarded: number;
  oldest_due_seconds: number;
  /** The part of that which nobody asked for, by a pause or with a batch's wait. */
  behind_seconds: number;
  /** The oldest delivery that waits for a retry. */
  first_retry: { event_seq: number; slot: number; due_at: string; first_attempt_at: number | null } | null;
  /** Of the messages to a person that are held, the one that is due first. */
  first_held: { held: HoldReason; due_at: string } | null;
  /** The database's clock. */
  now: Date;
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

/** One lane or every lane, removed ones too, newest first. The cost follows the lanes, not their deliveries. */
export async function readLaneRows(ctx: Context, id?: number): Promise<LaneRow[]> {
  const configured = lanesOf(await currentConfiguration(ctx));
  const rows = await byIndex(ctx.db, ({ sql }) =>
    sql<Omit<LaneRow, "in_use" | "untried" | "behind_seconds">>(
      `select id, target_key, scope, name, state, removed_at is not null as removed, created_at, paused_at,
              breaker_opened_at, next_probe_at, case when hold_until > now() then hold_until end as hold_until, failing_since,
              last_attempt_at, last_delivered_at, last_failure_at, last_failure_category, last_failure_code,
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
       from lanes lane, lateral (
         select ${STATES.map(count).join()}
         from lane_tallies where lane_id = lane.id) counts
       ${id === undefined ? "" : "where id = $1"} order by id desc`,
      id === undefined ? [] : [id],
    ),
  );
  return rows.map((row) => {
    const lane = configured.get(row.target_key);
    const in_use = row.state !== "disabled" && !!lane?.uses.length;
    const late = row.oldest_due_seconds - (lane?.settings.batch?.max_wait_seconds ?? 0);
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
  const { pending, retrying, dead_letter, delivered, oldest_due_seconds, last_failure_category } = row;
  const last_delivered_at = row.last_delivered_at?.toISOString() ?? null;
  return { pending, retrying, dead_letter, delivered, oldest_due_seconds, last_delivered_at, last_failure_category };
}
