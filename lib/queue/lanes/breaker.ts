import type { Sql } from "@/lib/base/db/sql";
import type { StoredBreaker } from "@/lib/policy/lane/throttle";

export async function readBreaker(sql: Sql, laneId: number): Promise<StoredBreaker> {
  const times = ["breaker_opened_at", "next_probe_at", "hold_until", "failing_since", "last_attempt_at"];
  const [breaker] = await sql<StoredBreaker>(
    `select breaker_epoch, breaker_failures, failed_probes, failed_tries, failed_producer_event,
            ${times.map((column) => `ms(${column}) as ${column}`)}
     from lanes where id = $1`,
    [laneId],
  );
  return breaker as StoredBreaker;
}

/**
 * Makes some of the lane's retries due, but not those of the events in `except`, and says whether there may be more.
 * `waited` leaves out a retry whose last attempt was itself brought forward. The fault may lie with that one event,
 * and the successes of the others would use up its attempts in seconds.
 */
export async function bringRetriesForward(
  sql: Sql,
  lane: { id: number; fence: number },
  which: "all" | "waited",
  except: number[],
): Promise<boolean> {
  const most = 5000;
  const changed = await sql(
    `update waiting_deliveries set due_at = now(), hastened_attempt = attempts + 1
     where ctid = any(array(
       select ctid from waiting_deliveries
       where lane_id = $1 and state = 'retrying' and due_at > now() and (select fence from lanes where id = $1) = $2
         and event_seq <> all($3::bigint[]) and ($4::text = 'all' or hastened_attempt is distinct from attempts)
       order by due_at, event_seq limit ${most} for update skip locked))
     returning true`,
    [lane.id, lane.fence, except, which],
  );
  return changed.length === most;
}
