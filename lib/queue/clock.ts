// A clock that is set back would make every stored wait longer by as much. So the stored times are set back with it.
import type { HotDatabase } from "@/lib/base/db/hot";
import type { Sql } from "@/lib/base/db/sql";
import { beginRewrites } from "./rewrites/begin";

/** A smaller step is waited out. */
const LEAST_STEP_MS = 2000;

/**
 * By table, the times that something waits for or counts from. History stays as it was written. So do `aged_from`,
 * sessions and links: a clock that was wrong may be put right again, and they would all expire at once.
 */
export const WAITS: Record<string, string[]> = {
  clock: ["stopped_at"],
  lanes: [
    ...["paused_at", "breaker_opened_at", "next_probe_at", "hold_until", "failing_since"],
    ...["last_attempt_at", "last_delivered_at", "last_failure_at"],
  ],
  lane_notices: ["dead_letters_noticed_at"],
  problems: ["opened_at", "last_at", "news_at", "acknowledged_at", "closed_at"],
  tellings: ["told_at", "reminded_at"],
  budgets: ["last_at", "storm_since"],
  mutes: ["created_at", "until"],
  paces: ["clear_at"],
  progress_gates: ["passed_at"],
  failed_tests: ["failed_at"],
  jobs: ["created_at", "stepped_at"],
  test_sends: ["created_at"],
  failed_sign_ins: ["expires_at"],
  api_tokens: ["last_used_at"],
};

/** A problem that ended long before the step is history, and there may be a million. */
const STILL_WAITING: Record<string, string> = { problems: "closed_at is null or closed_at > now() - interval '1 day'" };

/** How far the clock went back: the latest time on record, less now. The newest event's time counts too, in case no worker ran. */
const READ_STEP = `
  select round(ms(greatest(stopped_at, (select max(seen_at) from workers),
                              case when latest.seq > last_event_seq then latest.at end)) - ms(clock_timestamp())) as step_ms,
         latest.seq
  from clock, (select max(seq) as seq, max(received_at) as at from events
               where received_at = (select max(received_at) from events)) latest`;

const NOTE_STEP = `
  update clock set stepped_at = clock_timestamp(), stepped_xid = pg_current_xact_id()::text::bigint, step_ms = :step_ms,
                   last_event_seq = greatest(last_event_seq, :seq)`;

type SetBack = { step_ms: number; seq: number | null };

async function readStep(sql: Sql): Promise<SetBack | undefined> {
  const [step] = await sql<SetBack>(READ_STEP);
  return step && step.step_ms > LEAST_STEP_MS ? step : undefined;
}

/** Makes up for a step back of the database's clock, if there was one, and gives its length in milliseconds. */
export async function followClock(db: HotDatabase): Promise<number | undefined> {
  if (!(await readStep(db.sql))) return undefined;
  return db.transaction(async (sql) => {
    await sql("select from clock for update");
    // Another worker may have been first.
    const step = await readStep(sql);
    if (!step) return undefined;
    await sql(NOTE_STEP, step);
    await endLeases(sql);
    for (const [table, columns] of Object.entries(WAITS)) {
      const changes = columns.map((column) => `${column} = ${column} - :step_ms::float8 * interval '1 ms'`);
      await sql(`update ${table} set ${changes} where ${STILL_WAITING[table] ?? "true"}`, step);
    }
    await beginRewrites(sql, [{ change: { kind: "clock" } }]);
    return step.step_ms;
  });
}

/** Workers hold times of the old clock in memory. Now they can write none of them, and read each lane anew. */
async function endLeases(sql: Sql): Promise<void> {
  await sql("delete from workers");
  await sql("select from lanes order by id for update");
  await sql("update lanes set worker_id = null, fence = fence + 1");
}
