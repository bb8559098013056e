// The statements for what makes a lane wait: its breaker, the back-off of its retries, and its service's pace.
import { laneHint, notify } from "@/lib/base/db/notify";
import type { Sql } from "@/lib/base/db/sql";
import type { Category } from "@/lib/events/delivery";
import type { StoredBreaker } from "@/lib/policy/lane/throttle";
import type { PaceClaim } from "@/lib/policy/pace";
import { beginRewrites } from "../rewrites/begin";

const READ_BREAKER = `
  select breaker_epoch, breaker_failures, failed_probes, failed_tries, failed_producer_event,
         ms(breaker_opened_at) as breaker_opened_at, ms(next_probe_at) as next_probe_at, ms(hold_until) as hold_until,
         ms(failing_since) as failing_since, ms(last_attempt_at) as last_attempt_at
  from lanes where id = :lane`;

export async function readBreaker(sql: Sql, lane: number): Promise<StoredBreaker> {
  return (await sql<StoredBreaker>(READ_BREAKER, { lane }))[0] as StoredBreaker;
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
  return (await sql(BRING_FORWARD, { ...lane, which, except })).length === AT_ONCE;
}

const DUE_AT_ONCE = 2000;

const CLOSE_BREAKER = `
  with closed as (
    update lanes
    set breaker_epoch = breaker_epoch + 1, breaker_failures = 0, breaker_opened_at = null, failed_probes = 0,
        next_probe_at = null, hold_until = null, failed_tries = 0, failing_since = null, failed_producer_event = false
    where id = any(array(select id from lanes where id = any(:lanes::int[]) order by id for update))
    returning id, removed_at),
  forgotten as (delete from failed_tests where lane_id = any(:lanes::int[]))
  update waiting_deliveries set due_at = now()
  where ctid = any(array(
    select ctid from waiting_deliveries
    where lane_id = any(array(select id from closed where removed_at is null)) and state = 'retrying' and due_at > now()
    limit ${DUE_AT_ONCE}))
  returning true`;

/** Forgets the lanes' failures and makes their retries due. It needs no transaction. */
export async function closeBreaker(sql: Sql, lanes: number[]): Promise<void> {
  if (lanes.length === 0) return;
  const due = await sql(CLOSE_BREAKER, { lanes });
  if (due.length === DUE_AT_ONCE) await beginRewrites(sql, [{ change: { kind: "retry" }, lanes }]);
  await notify(sql, laneHint("breaker", lanes));
}

const NOTE_FAILED_TEST = `
  insert into failed_tests (lane_id, category, error_code, status) values (:lane, :category, :error_code, :status)
  on conflict (lane_id) do update set failed_at = now(), category = :category, error_code = :error_code, status = :status`;

type TestFailure = { category?: Category | null; error_code?: string | null; status?: number | null };

/** A test that got through closes the lane's breaker. One that failed, and so has a category, shows in its health. */
export async function noteTest(sql: Sql, lane: number, { category, error_code, status }: TestFailure): Promise<void> {
  if (category) await sql(NOTE_FAILED_TEST, { lane, category, error_code, status });
  else await closeBreaker(sql, [lane]);
}

const ASK_PACE = `
  with granted as (
    insert into paces values (:key, now() + :cost_ms::float8 * interval '1 millisecond')
    on conflict (key) do update set clear_at = greatest(paces.clear_at, now()) + :cost_ms * interval '1 millisecond'
    where paces.clear_at <= now() + :ahead_ms::float8 * interval '1 millisecond'
    returning key)
  select case when exists (select from granted) then 0
              else greatest(1, (select ms(clear_at) - ms(now()) - :ahead_ms from paces where key = :key)) end as wait`;

/** Takes a pass from the service's pace and gives 0, or else says in how many milliseconds to ask again. */
export async function askPace(sql: Sql, { key, costMs, aheadMs }: PaceClaim): Promise<number> {
  const [row] = await sql<{ wait: number }>(ASK_PACE, { key, cost_ms: costMs, ahead_ms: aheadMs });
  return Math.ceil(row?.wait ?? 1);
}
