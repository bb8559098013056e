import type { Sql } from "@/lib/base/db/sql";
import type { StoredBreaker } from "@/lib/policy/lane/throttle";
import { run } from "../statement";

const READ_BREAKER = `
  select breaker_epoch, breaker_failures, failed_probes, failed_tries, failed_producer_event,
         ms(breaker_opened_at) as breaker_opened_at, ms(next_probe_at) as next_probe_at, ms(hold_until) as hold_until,
         ms(failing_since) as failing_since, ms(last_attempt_at) as last_attempt_at
  from lanes where id = :lane`;

export async function readBreaker(sql: Sql, lane: number): Promise<StoredBreaker> {
  return (await run<StoredBreaker>(sql, READ_BREAKER, { lane }))[0] as StoredBreaker;
}

const AT_ONCE = 5000;

const BRING_FORWARD = `
  update waiting_deliveries set due_at = now(), hastened_attempt = attempts + 1
  where ctid = any(array(
    select ctid from waiting_deliveries
    where lane_id = :id and state = 'retrying' and due_at > now() and (select fence from lanes where id = :id) = :fence
      and event_seq <> all(:except::bigint[]) and (:which::text = 'all' or hastened_attempt is distinct from attempts)
    order by due_at, event_seq limit ${AT_ONCE} for update skip locked))
  returning true`;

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
  return (await run(sql, BRING_FORWARD, { ...lane, which, except })).length === AT_ONCE;
}
