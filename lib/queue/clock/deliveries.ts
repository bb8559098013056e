import type { HotDatabase } from "@/lib/base/db/hot";
import { STEP_INTERVAL } from "./step";

const BATCH = 5000;

/** A row that was written after the step has times of the new clock. The age of its transaction tells. */
const OF_OLD_CLOCK = `event_seq between $1::bigint and $2::bigint and due_at > (select stepped_at from clock)
  and age(xmin) > (select age((stepped_xid % 4294967296)::text::xid) from clock)`;

/** Lets some waiting deliveries follow the clock's last step back: there may be millions. True while there are more. */
export async function setDeliveriesBack(db: HotDatabase): Promise<boolean> {
  const unfinished = "select next_event_seq as first from clock where next_event_seq is not null";
  if ((await db.sql(unfinished)).length === 0) return false;
  return db.transaction(async (sql) => {
    const [turn] = await sql<{ first: number }>(`${unfinished} for update skip locked`);
    if (!turn) return false;
    const [end] = await sql<{ last: number }>(
      `select event_seq as last from waiting_deliveries where event_seq >= $1 order by event_seq offset ${BATCH} limit 1`,
      [turn.first],
    );
    const span = [turn.first, end?.last ?? Number.MAX_SAFE_INTEGER];
    // This locks the lanes, and the new epoch makes their workers put back what they have read ahead.
    await sql(
      `update lanes set breaker_epoch = breaker_epoch + 1 where id = any(array(
         select id from lanes where id = any(array(select lane_id from waiting_deliveries where ${OF_OLD_CLOCK}))
         order by id for update))`,
      span,
    );
    await sql(
      `update waiting_deliveries set due_at = due_at - ${STEP_INTERVAL}, last_attempt_at = last_attempt_at - ${STEP_INTERVAL}
       where ${OF_OLD_CLOCK}`,
      span,
    );
    await sql("update clock set next_event_seq = $1", [end ? end.last + 1 : null]);
    return end !== undefined;
  });
}
