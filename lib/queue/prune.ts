// Retention: deletes what has outlived its use, in batches so small that nothing waits for them.
import { type Context, perContext } from "@/lib/base/context";
import type { Sql } from "@/lib/base/db/sql";
import { bumpConfigVersion } from "@/lib/routing/store";

const BATCH = 1000;
/** Deleting a row logs about as many bytes as it takes. */
const BATCH_BYTES = 4_000_000;
/** The longest that an event which no target wanted is kept. */
const UNWANTED_DAYS = 7;
/** The sweep reads every event, so it runs once a day, and not while the process starts. */
const SWEEP = { firstMs: 600_000, everyMs: 86_400_000 };

/** `seq` is how far this process's pass over the events has come. Old events that must stay are passed once, not every step. */
const progressOf = perContext(() => ({ seq: 0, sweepAt: performance.now() + SWEEP.firstMs }));

/** Deletes one batch of each kind. True while there is more. */
export async function pruneStep(ctx: Context): Promise<boolean> {
  const { sql } = ctx.db;
  const { TIERHOOK_RETENTION_DAYS: days, TIERHOOK_AUDIT_DAYS: audit_days } = ctx.settings;
  const progress = progressOf(ctx);
  const [reached] = await sql<{ seq: number; more: boolean }>(PRUNE_HISTORY, { after: progress.seq, days });
  progress.seq = reached?.more ? reached.seq : 0;
  const unwanted = await sql(PRUNE_UNWANTED, { days: Math.min(days, UNWANTED_DAYS) });
  let more = progress.seq > 0 || unwanted.length > 0;
  for (const statement of PRUNE_RECORDS) {
    if ((await sql(statement, { days, audit_days: audit_days || null })).length === BATCH) more = true;
  }
  if (more && !ctx.settings.DATABASE_URL) await keepWalShort(sql);
  if (!more && performance.now() >= progress.sweepAt) {
    progress.sweepAt = performance.now() + SWEEP.everyMs;
    await sweepUnused(ctx);
  }
  return more;
}

const WAL_IS_LONG = `
  select from pg_control_checkpoint()
  where pg_current_wal_insert_lsn() - redo_lsn > pg_size_bytes(current_setting('max_wal_size')) / 4`;

/** PostgreSQL lets its log outgrow `max_wal_size` when it is written faster than a checkpoint runs. Pruning can wait. */
async function keepWalShort(sql: Sql): Promise<void> {
  if ((await sql(WAL_IS_LONG)).length > 0) await sql("checkpoint");
}

/** The first of these events, as many as one batch holds, and at least one. Asking a value's size does not read it. */
function batchOf(condition: string): string {
  const bytes = "pg_column_size(data) + pg_column_size(scope) + pg_column_size(source) + 200 * (deliveries + 1)";
  return `select seq from (
            select seq, sum(${bytes}) over (order by seq rows between unbounded preceding and 1 preceding) as before
            from (select * from events where ${condition} order by seq limit ${BATCH}) first) sized
          where coalesce(before, 0) < ${BATCH_BYTES}`;
}

const CUTOFF = "now() - :days::float8 * interval '1 day'";
/** A dead letter stays until someone replays or discards it. */
const OUTLIVED = "state <> 'dead_letter' and finished_at < (select at from cutoff)";

/**
 * Walks the events, oldest first: no delivery finished before its event came in, so finished_deliveries needs no
 * index by time. An event goes when this statement deleted every delivery that it can see. One that a replay has locked,
 * or has moved meanwhile, is skipped, and so keeps its event. So is an event that a backfill has just added one to.
 */
const PRUNE_HISTORY = `
  with cutoff as (select ${CUTOFF} as at),
  batch as (${batchOf("seq > :after")}),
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
  from batch`;

const PRUNE_UNWANTED = `
  with forgotten as (
    delete from events where received_at < ${CUTOFF} and seq = any(array(
      select seq from events where seq = any(array(${batchOf("deliveries = 0")})) and deliveries = 0 for update skip locked))
    returning seq),
  unlinked as (delete from problem_events where event_seq = any(array(select seq from forgotten)))
  select from forgotten`;

/** A count can be confirmed for an hour. */
const UNCONFIRMED = "state = 'counted' and created_at < now() - interval '2 hours'";

/** A closed problem goes after its own rows, and not in the five minutes in which it can open again. */
const OLD_PROBLEMS = `any(array(
  select id from problems where closed_at < least(${CUTOFF}, now() - interval '5 minutes')
  order by closed_at, id limit ${BATCH}))`;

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
  // The reminders take an ended mute, but only while there is a person to remind.
  mutes: "until < now() - interval '7 days'",
  ack_links: "expires_at < now()",
  problem_events: `problem_id = ${OLD_PROBLEMS}`,
  problem_hearers: `problem_id = ${OLD_PROBLEMS}`,
  problems: `id = ${OLD_PROBLEMS} and not exists (select from problem_events where problem_id = problems.id)
             and not exists (select from problem_hearers where problem_id = problems.id)`,
  audit_entries: "at < now() - :audit_days::float8 * interval '1 day'",
};

const PRUNE_RECORDS = Object.entries(STALE).map(
  ([table, condition]) => `
    delete from ${table} where ctid = any(array(
      select ctid from ${table} where ${condition} limit ${BATCH} for update skip locked))
    returning 1`,
);

const FIND_UNUSED = `
  with used as materialized (select routing_id, pair_uid, min(seq) as first, max(seq) as last from events group by 1, 2)
  select array(select id from routings except select routing_id from used) as routings,
         array(select id from deleted_levels where not exists (
           select from used where first <= last_event_seq
             and (pair_uid is null or scope not like 'pair:%' or scope = 'pair:' || pair_uid))) as levels,
         (select coalesce(max(last), 0) from used) as seen`;

const DELETE_UNUSED = `
  with levels as (delete from deleted_levels where id = any(:levels::int[]))
  delete from routings where id = any(array(
    select unnest(:routings::text[]) collate "C" except select routing_id from events where seq > :seen))`;

/** Deletes the routings that explain no event any more, and the deleted levels that bind none. */
export async function sweepUnused({ db }: Context): Promise<void> {
  const [unused] = await db.sql<{ routings: string[]; levels: number[]; seen: number }>(FIND_UNUSED);
  if (!unused || unused.routings.length + unused.levels.length === 0) return;
  await db.hot.transaction(async (sql) => {
    await sql(DELETE_UNUSED, unused);
    // Processes remember which routings they have stored, and forget it with the version.
    await bumpConfigVersion({ sql });
  });
}
