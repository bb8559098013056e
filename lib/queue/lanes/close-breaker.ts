import { laneHint, notify } from "@/lib/base/db/notify";
import type { Sql } from "@/lib/base/db/sql";
import type { Category } from "@/lib/events/delivery";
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
       returning id, removed_at),
     forgotten as (delete from failed_tests where lane_id = any($1::int[]))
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

type TestFailure = { category?: Category | null; error_code?: string | null; status?: number | null };

/** A test that got through closes the lane's breaker. One that failed, and so has a category, shows in its health. */
export async function noteTest(sql: Sql, laneId: number, { category, error_code, status }: TestFailure): Promise<void> {
  if (!category) return closeBreaker(sql, [laneId]);
  await sql(
    `insert into failed_tests (lane_id, category, error_code, status) values ($1, $2, $3, $4)
     on conflict (lane_id) do update set failed_at = now(), category = $2, error_code = $3, status = $4`,
    [laneId, category, error_code, status],
  );
}
