// What an operator does to deliveries that exist: replay them, or discard them.
import { laneHint, notify } from "@/lib/base/db/notify";
import type { Sql } from "@/lib/base/db/sql";
import type { DeliveryKey } from "@/lib/events/delivery";
import { KEPT } from "./dead-letter";
import { IS_URGENT } from "./insert";
import { lockLanes } from "./lanes/leases";
import { WHOLE_HISTORY } from "./report";

/** A delivery as an operator saw it. If it has been replayed since, it is left alone. */
export interface Seen extends DeliveryKey {
  replays: number;
}

const SEEN = "unnest(:seqs::bigint[], :slots::int[], :replays::int[]) as seen (event_seq, slot, replays)";
const UNCHANGED = "d.event_seq = seen.event_seq and d.slot = seen.slot and d.replays = seen.replays";

const FIND_LANES = `
  select distinct lane_id from ${SEEN}, lateral (
    select lane_id from finished_deliveries d where ${UNCHANGED}
    union all select lane_id from waiting_deliveries d where ${UNCHANGED} offset 0) d`;

/** Locks the deliveries' lanes. Gives the parameters of `SEEN`, and `lanes`. */
async function lock(sql: Sql, deliveries: Seen[]): Promise<Record<"seqs" | "slots" | "replays" | "lanes", number[]>> {
  const column = (name: keyof Seen): number[] => deliveries.map((delivery) => delivery[name]);
  const seen = { seqs: column("event_seq"), slots: column("slot"), replays: column("replays") };
  const lanes = laneIdsOf(await sql(FIND_LANES, seen));
  await lockLanes(sql, lanes);
  return { ...seen, lanes };
}

const laneIdsOf = (rows: { lane_id: number }[]): number[] => rows.map(({ lane_id }) => lane_id);

const REQUEUE = `
  with moved as (delete from finished_deliveries d using ${SEEN} where ${UNCHANGED} returning d.*)
  insert into waiting_deliveries (event_seq, slot, lane_id, created_at, attempts, attempts_at_replay, replays,
                                  schema_version, priority, history, urgent, queued_under)
  select event_seq, slot, lane_id, created_at, attempts, attempts, replays + 1, schema_version, priority,
         ${WHOLE_HISTORY}, priority and coalesce((select ${IS_URGENT} from events where seq = event_seq), false),
         (select config_version from installation)
  from moved returning slot`;

const PROBE_NOW = `
  update lanes set next_probe_at = now(), breaker_epoch = breaker_epoch + 1
  where id = any(:lanes::int[]) and breaker_opened_at is not null returning id as lane_id`;

/** Queues finished deliveries again, with a fresh allowance of attempts and age. Says how many. */
export async function requeue(sql: Sql, deliveries: Seen[]): Promise<number> {
  const seen = await lock(sql, deliveries);
  const queued = await sql(REQUEUE, seen);
  if (queued.length === 0) return 0;
  const probing = laneIdsOf(await sql(PROBE_NOW, seen));
  if (probing.length > 0) await notify(sql, laneHint("breaker", probing));
  await notify(sql, laneHint("lanes", seen.lanes));
  return queued.length;
}

const CANCEL_WAITING = `
  with moved as (delete from waiting_deliveries d using ${SEEN} where ${UNCHANGED} returning d.*)
  insert into finished_deliveries (state, category, ${KEPT})
  select 'discarded', category, ${KEPT} from moved returning lane_id`;

const DISCARD_DEAD = `
  update finished_deliveries d set state = 'discarded', finished_at = now() from ${SEEN}
  where ${UNCHANGED} and d.state not in ('delivered', 'discarded') returning d.slot`;

/** Dismisses dead letters, and cancels deliveries that wait. Says how many. */
export async function discard(sql: Sql, deliveries: Seen[]): Promise<number> {
  const seen = await lock(sql, deliveries);
  const cancelled = laneIdsOf(await sql(CANCEL_WAITING, seen));
  if (cancelled.length > 0) await dropReadAhead(sql, cancelled);
  return cancelled.length + (await sql(DISCARD_DEAD, seen)).length;
}

const RAISE_EPOCH = "update lanes set breaker_epoch = breaker_epoch + 1 where id = any(:lanes::int[])";

/** Makes the workers put back what they have read ahead in these lanes, which a new epoch does. */
export async function dropReadAhead(sql: Sql, lanes: number[]): Promise<void> {
  await sql(RAISE_EPOCH, { lanes });
  await notify(sql, laneHint("breaker", lanes));
}

const HAND_OVER = `
  update finished_deliveries d set finished_at = stop.started_at
  from job_items item, lateral (
    select max(started_at) as started_at from events, emergency_stops stop
    where seq = item.event_seq
      and stop.scope in ('global', concat_ws(':', 'account', account_provider, account_email))) stop
  where job_id = :job and d.event_seq = item.event_seq and d.slot = item.slot and d.finished_at < stop.started_at
    and exists (select from emergency_stops)`;

/**
 * Some of a replay's items may fall under another stop that is still in force. A stop finds its dead letters by their
 * `finished_at`, so these get the time at which that stop began. Lifting it with a replay then sends them.
 */
export async function handOverToStops(sql: Sql, job: number): Promise<void> {
  await sql(HAND_OVER, { job });
}
