import { laneHint, notify } from "@/lib/base/db/notify";
import type { Sql } from "@/lib/base/db/sql";
import { beginRewrites } from "../rewrites/begin";

const AT_ONCE = 2000;

/** Forgets the lanes' failures and makes their retries due. It needs no transaction. */
export async function closeBreaker(sql: Sql, laneIds: number[]): Promise<void> {
  if (laneIds.length === 0) return;
  const due = await sql(
    `with closed as (
       update lanes
       set breaker_epoch = breaker_epoch + 1, breaker_failures = 0, breaker_opened_at = null, failed_probes = 0,
           next_probe_at = null, hold_until = null, failed_tries = 0, failing_since = null, failed_producer_event = false
       where id = any(array(select id from lanes where id = any($1::int[]) order by id for update))
       returning id, removed_at)
     update waiting_deliveries set due_at = now()
     where ctid = any(array(
       select ctid from waiting_deliveries
       where lane_id = any(array(select id from closed where removed_at is null)) and state = 'retrying' and due_at > now()
       limit ${AT_ONCE}))
     returning true`,
    [laneIds],
  );
  if (due.length === AT_ONCE) await beginRewrites(sql, [{ change: { kind: "retry" }, lanes: laneIds }]);
  await notify(sql, laneHint("breaker", laneIds));
}
