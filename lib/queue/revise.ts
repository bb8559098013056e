import type { Db } from "@/lib/base/db/database";
import { laneHint, notify } from "@/lib/base/db/notify";
import type { Sql } from "@/lib/base/db/sql";
import type { DeliveryKey } from "@/lib/events/delivery";
import { IS_URGENT } from "./insert";
import { lockLanes } from "./lanes/lock";
import { WHOLE_HISTORY } from "./report";

/** A delivery as an operator saw it. If it has been replayed since, it is left alone. */
export interface Seen extends DeliveryKey {
  replays: number;
}

const SEEN = "unnest($1::bigint[], $2::int[], $3::int[]) as seen (event_seq, slot, replays)";
const UNCHANGED = "d.event_seq = seen.event_seq and d.slot = seen.slot and d.replays = seen.replays";
const KEPT = `event_seq, slot, lane_id, created_at, attempts, replays, schema_version, priority,
              last_status, category, error_code, history`;

/** Queues finished deliveries again, with a fresh allowance of attempts and age. Says how many. */
export async function requeue(tx: Db, deliveries: Seen[]): Promise<number> {
  const { values, laneIds } = await lock(tx, deliveries);
  const queued = await tx.sql(
    `with moved as (delete from finished_deliveries d using ${SEEN} where ${UNCHANGED} returning d.*)
     insert into waiting_deliveries (event_seq, slot, lane_id, created_at, attempts, attempts_at_replay, replays,
                                     schema_version, priority, history, urgent, queued_under)
     select event_seq, slot, lane_id, created_at, attempts, attempts, replays + 1, schema_version, priority,
            ${WHOLE_HISTORY}, priority and coalesce((select ${IS_URGENT} from events where seq = event_seq), false),
            (select config_version from installation)
     from moved returning slot`,
    values,
  );
  if (queued.length === 0) return 0;

  const probing = await tx.sql<{ id: number }>(
    `update lanes set next_probe_at = now(), breaker_epoch = breaker_epoch + 1
     where id = any($1::int[]) and breaker_opened_at is not null returning id`,
    [laneIds],
  );
  const probingIds = probing.map(({ id }) => id);
  if (probingIds.length > 0) await notify(tx.sql, laneHint("breaker", probingIds));
  await notify(tx.sql, laneHint("lanes", laneIds));
  return queued.length;
}

/** Dismisses dead letters, and cancels deliveries that wait. Says how many. */
export async function discard(tx: Db, deliveries: Seen[]): Promise<number> {
  const { values } = await lock(tx, deliveries);
  const cancelled = await tx.sql<{ lane_id: number }>(
    `with moved as (delete from waiting_deliveries d using ${SEEN} where ${UNCHANGED} returning d.*)
     insert into finished_deliveries (state, ${KEPT}) select 'discarded', ${KEPT} from moved returning lane_id`,
    values,
  );
  if (cancelled.length > 0) {
    // A new epoch makes the worker put back what it has read ahead.
    const laneIds = [...new Set(cancelled.map(({ lane_id }) => lane_id))];
    await tx.sql("update lanes set breaker_epoch = breaker_epoch + 1 where id = any($1::int[])", [laneIds]);
    await notify(tx.sql, laneHint("breaker", laneIds));
  }
  const discarded = await tx.sql(
    `update finished_deliveries d set state = 'discarded', finished_at = now() from ${SEEN}
     where ${UNCHANGED} and d.state not in ('delivered', 'discarded') returning d.slot`,
    values,
  );
  return cancelled.length + discarded.length;
}

async function lock(tx: Db, deliveries: Seen[]): Promise<{ values: number[][]; laneIds: number[] }> {
  const values = (["event_seq", "slot", "replays"] as const).map((key) => deliveries.map((seen) => seen[key]));
  const lanes = await tx.sql<{ lane_id: number }>(
    `select distinct lane_id from ${SEEN}, lateral (
       select lane_id from finished_deliveries d where ${UNCHANGED}
       union all select lane_id from waiting_deliveries d where ${UNCHANGED} offset 0) d`,
    values,
  );
  const laneIds = lanes.map(({ lane_id }) => lane_id);
  await lockLanes(tx, laneIds);
  return { values, laneIds };
}

/**
 * A stop that is still in force keeps its share of a replay from being sent. It finds its dead letters by the time at
 * which they ended, so these get the time of its start, and resuming it with a replay sends them.
 */
export async function handOver(
  sql: Sql,
  { query, values }: { query: string; values: unknown[] },
  { scope, started_at }: { scope: string; started_at: string },
): Promise<void> {
  const [start, covering] = [`$${values.length + 1}::timestamptz`, `$${values.length + 2}::text`];
  await sql(
    `update finished_deliveries stopped set finished_at = ${start}
     from (${query}) matched join events on seq = matched.event_seq
     where (stopped.event_seq, stopped.slot) = (matched.event_seq, matched.slot) and finished_at < ${start}
       and ${covering} in ('global', concat_ws(':', 'account', account_provider, account_email))`,
    [...values, started_at, scope],
  );
}
