import type { Scope } from "@/lib/config/scope";
import type { Context } from "@/lib/context";
import { byIndex } from "@/lib/deliveries/by-index";
import { type Category, STATES } from "@/lib/deliveries/delivery";
import { notFound } from "@/lib/errors";
import { rowId } from "@/lib/row-id";
import type { Backlog, LaneState } from "./schemas";

export interface LaneRow {
  id: number;
  target_key: string;
  scope: Scope;
  name: string;
  state: LaneState;
  removed: boolean;
  paused_at: Date | null;
  breaker_opened_at: Date | null;
  next_probe_at: Date | null;
  /** Null once it has passed. */
  hold_until: Date | null;
  failed_tries: number;
  failing_since: Date | null;
  last_attempt_at: Date | null;
  last_delivered_at: Date | null;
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
  /** The oldest delivery that waits for a retry. */
  first_retry: { event_seq: number; slot: number; due_at: string } | null;
  /** The database's clock. */
  now: Date;
}

const WAITING = "waiting_deliveries where lane_id = any(array[lane.id])";

/** A replayed delivery stands first in line but fell due late, so the longest waiting are asked as well as the head. */
const OLDEST_DUE = `least(
  case when pending > 0 then (select due_at from ${WAITING} and state = 'pending' order by lane_id, event_seq limit 1) end,
  case when pending > 0 then (select min(due_at) from (select due_at from ${WAITING} order by lane_id, aged_from limit 20) oldest) end,
  case when retrying > 0 then (select due_at from ${WAITING} and state = 'retrying' order by lane_id, due_at limit 1) end)`;

function count(state: string): string {
  return `coalesce(sum(count) filter (where state = '${state}'), 0)::bigint as ${state}`;
}

/** One lane or every lane, removed ones too, newest first. The cost follows the lanes, not their deliveries. */
export function readLaneRows(ctx: Context, id?: number): Promise<LaneRow[]> {
  return byIndex(ctx.db, ({ sql }) =>
    sql<LaneRow>(
      `select id, target_key, scope, name, state, removed_at is not null as removed, paused_at, breaker_opened_at,
              next_probe_at, case when hold_until > now() then hold_until end as hold_until, failed_tries, failing_since,
              last_attempt_at, last_delivered_at, last_failure_at, last_failure_category, last_failure_code,
              last_failure_status, counts.*, now(),
              greatest(0, round(extract(epoch from now() - ${OLDEST_DUE}), 3))::float8 as oldest_due_seconds,
              case when retrying > 0 then (
                select json_build_object('event_seq', event_seq, 'slot', slot, 'due_at', due_at)
                from ${WAITING} and state = 'retrying' order by lane_id, event_seq limit 1) end as first_retry
       from lanes lane, lateral (
         select ${STATES.map(count).join()}
         from lane_tallies where lane_id = lane.id) counts
       ${id === undefined ? "" : "where id = $1"} order by id desc`,
      id === undefined ? [] : [id],
    ),
  );
}

export async function findLane(ctx: Context, id: string): Promise<LaneRow> {
  const [row] = await readLaneRows(ctx, rowId(id));
  if (!row) throw notFound("target with this id");
  return row;
}

export function backlogOf(row: LaneRow): Backlog {
  const { pending, retrying, dead_letter, delivered, oldest_due_seconds, last_failure_category } = row;
  const last_delivered_at = row.last_delivered_at?.toISOString() ?? null;
  return { pending, retrying, dead_letter, delivered, oldest_due_seconds, last_delivered_at, last_failure_category };
}
