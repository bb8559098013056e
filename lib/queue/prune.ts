import { type Context, perContext } from "@/lib/base/context";
import type { Sql } from "@/lib/base/db/sql";
import { sweepWhenDue } from "./sweep";

const BATCH = 1000;
/** Deleting a row logs about as many bytes as it takes. */
const BATCH_BYTES = 4_000_000;
/** The longest that an event which no target wanted is kept. */
const UNWANTED_DAYS = 7;

/** The first of these events, as many as one batch holds, and at least one. Asking a value's size does not read it. */
function batchOf(condition: string): string {
  const bytes = "pg_column_size(data) + pg_column_size(scope) + pg_column_size(source) + 200 * (deliveries + 1)";
  return `select seq from (
            select seq, sum(${bytes}) over (order by seq rows between unbounded preceding and 1 preceding) as before
            from (select * from events where ${condition} order by seq limit ${BATCH}) first) sized
          where coalesce(before, 0) < ${BATCH_BYTES}`;
}

/** How far this process's pass over the events has come. Old events that must stay are passed once, not every step. */
const progress = perContext(() => ({ seq: 0 }));

/** Deletes one small batch of what has outlived its use. True while there is more. */
export async function pruneStep(ctx: Context): Promise<boolean> {
  const { sql } = ctx.db;
  const days = ctx.settings.TIERHOOK_RETENTION_DAYS;
  const more = [await pruneHistory(sql, days, progress(ctx)), await pruneUnwanted(sql, days), await pruneRecords(ctx)];
  if (!more.includes(true)) await sweepWhenDue(ctx);
  else if (!ctx.settings.DATABASE_URL) await keepWalShort(sql);
  return more.includes(true);
}

/** PostgreSQL lets its log outgrow `max_wal_size` when it is written faster than a checkpoint runs. Pruning can wait. */
async function keepWalShort(sql: Sql): Promise<void> {
  const [long] = await sql(
    `select from pg_control_checkpoint()
     where pg_current_wal_insert_lsn() - redo_lsn > pg_size_bytes(current_setting('max_wal_size')) / 4`,
  );
  if (long) await sql("checkpoint");
}

/** A dead letter stays until someone replays or discards it. */
const OUTLIVED = "state <> 'dead_letter' and finished_at < (select at from cutoff)";

/**
 * Walks the events, oldest first: no delivery finished before its event came in, so finished_deliveries needs no
 * index by time. An event goes when this statement deleted every delivery that it can see. One that a replay holds,
 * or has moved meanwhile, is skipped, and so keeps its event. So is an event that a backfill has just added one to.
 */
async function pruneHistory(sql: Sql, days: number, pass: { seq: number }): Promise<boolean> {
  const [reached] = await sql<{ seq: number | null; more: boolean | null }>(
    `with cutoff as (select now() - $2::float8 * interval '1 day' as at),
     batch as (${batchOf("seq > $1")}),
     old as (
       select seq from events
       where seq = any(array(select seq from batch)) and deliveries > 0 and received_at < (select at from cutoff)
         and exists (select from finished_deliveries where event_seq = seq and ${OUTLIVED} offset 0)
         and deliveries = (select deliveries from events seen where seen.seq = events.seq)
       for update skip locked),
     pruned as (
       delete from finished_deliveries where ctid = any(array(
         select ctid from finished_deliveries
         where event_seq = any(array(select seq from old)) and ${OUTLIVED}
         for update skip locked))
       returning event_seq),
     emptied as (
       select seq from (select seq, count(event_seq) from old left join pruned on event_seq = seq group by seq) counted
       where count = (select count(*) from finished_deliveries where event_seq = seq)
                   + (select count(*) from waiting_deliveries where event_seq = seq)),
     forgotten as (delete from events where seq = any(array(select seq from emptied))),
     unlinked as (delete from problem_events where event_seq = any(array(select seq from emptied)))
     select max(seq) as seq,
            max(seq) < (select seq from events where received_at < (select at from cutoff)
                        order by received_at desc limit 1) as more
     from batch`,
    [pass.seq, days],
  );
  pass.seq = reached?.more ? (reached.seq ?? 0) : 0;
  return pass.seq > 0;
}

async function pruneUnwanted(sql: Sql, days: number): Promise<boolean> {
  const pruned = await sql(
    `with forgotten as (
       delete from events where received_at < now() - $1::float8 * interval '1 day' and seq = any(array(
         select seq from events where seq = any(array(${batchOf("deliveries = 0")})) and deliveries = 0 for update skip locked))
       returning seq),
     unlinked as (delete from problem_events where event_seq = any(array(select seq from forgotten)))
     select from forgotten`,
    [Math.min(days, UNWANTED_DAYS)],
  );
  return pruned.length > 0;
}

/** A count can be confirmed for an hour. */
const UNCONFIRMED = "state = 'counted' and created_at < now() - interval '2 hours'";

/** By table, the rows that no page shows any more. */
const STALE = {
  lane_stats: `span_seconds = 60 and bucket < now() - interval '2 hours'
               or span_seconds = 3600 and bucket < now() - interval '8 days'`,
  job_items: `job_id = any(array(select id from jobs where state = 'cancelled' or ${UNCONFIRMED}))`,
  jobs: `(finished_at < now() - interval '7 days' or ${UNCONFIRMED})
         and not exists (select from job_items where job_id = jobs.id)`,
  workers: "lease_until < now() - interval '1 day'",
  progress_gates: "passed_at < now() - interval '1 minute'",
  tellings: `told_at < now() - interval '2 days' and not open and not unsure
             or told_at < now() - interval '31 days'
                and not exists (select from problems where id = problem_id and closed_at is null)`,
  budgets: "last_at < now() - interval '1 day'",
  ack_links: "expires_at < now()",
};

/** The same for closed problems. Each goes after its own rows, and not in the five minutes in which it can open again. */
function staleProblems(days: number): Record<string, string> {
  const oldest = `any(array(
    select id from problems where closed_at < now() - greatest(${days} * interval '1 day', interval '5 minutes')
    order by closed_at, id limit ${BATCH}))`;
  return {
    problem_events: `problem_id = ${oldest}`,
    problem_hearers: `problem_id = ${oldest}`,
    problems: `id = ${oldest} and not exists (select from problem_events where problem_id = problems.id)
               and not exists (select from problem_hearers where problem_id = problems.id)`,
  };
}

async function pruneRecords({ db: { sql }, settings }: Context): Promise<boolean> {
  const auditDays = settings.TIERHOOK_AUDIT_DAYS;
  const audit = auditDays ? { audit_entries: `at < now() - ${auditDays} * interval '1 day'` } : {};
  let more = false;
  for (const [table, condition] of Object.entries({
    ...STALE,
    ...staleProblems(settings.TIERHOOK_RETENTION_DAYS),
    ...audit,
  })) {
    const pruned = await sql(
      `delete from ${table} where ctid = any(array(
         select ctid from ${table} where ${condition} limit ${BATCH} for update skip locked))
       returning 1`,
    );
    more ||= pruned.length === BATCH;
  }
  return more;
}
