import { hostname } from "node:os";
import type { Sql } from "@/lib/base/db/sql";
import { hasEnded, pidSpace } from "@/lib/base/process";
import { VERSION } from "@/lib/base/version";
import type { Surveyed } from "@/lib/policy/lane/lane";

export const LEASE_MS = 10_000;
const LEASE_END = `now() + interval '${LEASE_MS} milliseconds'`;

/** Lanes are dealt out by id: a worker's share is those where `id % workers = index`. A stopping one has -1. */
export interface Share {
  index: number;
  workers: number;
}

const REGISTER = `
  with registered as (
    insert into workers (id, host, pid, pid_space, version, lease_until)
    values (:worker, :host, :pid, :pid_space, :version, ${LEASE_END}) on conflict do nothing)
  select id, pid from workers where pid_space = :pid_space`;

/** It also ends the lease of each worker that it can see has died, so that after a crash the lanes need not wait it out. */
export async function register(sql: Sql, worker: string): Promise<void> {
  const self = { worker, host: hostname(), pid: process.pid, pid_space: pidSpace(), version: VERSION };
  const neighbours = await sql<{ id: string; pid: number }>(REGISTER, self);
  for (const { id, pid } of neighbours) if (hasEnded(pid)) await resign(sql, id);
}

const RESIGN = `
  with resigned as (delete from workers where id = :worker returning seen_at)
  update clock set stopped_at = greatest(stopped_at, seen_at) from resigned`;

/** Frees the worker's lanes at once. */
export async function resign(sql: Sql, worker: string): Promise<void> {
  await sql(RESIGN, { worker });
}

/** What a worker says of itself. */
export interface Heartbeat {
  stopping: boolean;
  /** By lane id, since when it has been waiting for an answer. */
  unanswered: Record<number, number>;
}

export interface Renewal extends Share {
  now: number;
  config_version: number;
}

/** `seen_at` never goes back: it is how `followClock` notices that the clock has. */
const RENEW = `
  with renewed as (
    update workers
    set seen_at = greatest(seen_at, now()), lease_until = ${LEASE_END}, stopping = :stopping, unanswered = :unanswered
    where id = :worker returning id),
  reaped as (
    delete from workers where id = any(array(
      select id from workers where :reap and id <> :worker and lease_until < now() for update skip locked))
    returning id),
  others as (select id from workers where id <> :worker and not stopping and id not in (select id from reaped))
  select ms(clock_timestamp()) as now, (select config_version from installation),
         case when :stopping then -1 else (select count(*) from others where id < :worker) end as index,
         (select count(*) + 1 from others) as workers
  from renewed`;

/**
 * Renews the lease on all of the worker's lanes. Gives nothing when another worker has found it expired.
 * With `reap`, it deletes the workers whose lease has expired. A renewal and a deletion of one row cannot both succeed.
 */
export async function renew(sql: Sql, worker: string, beat: Heartbeat, reap: boolean): Promise<Renewal | undefined> {
  return (await sql<Renewal>(RENEW, { worker, reap, ...beat, unanswered: JSON.stringify(beat.unanswered) }))[0];
}

const REBALANCE = `
  update lanes set worker_id = case when id % :workers = :index then :worker::uuid end, fence = fence + 1
  where id = any(array(
    select id from lanes
    where case when id % :workers = :index then worker_id is null or worker_id not in (select id from workers)
               else worker_id = :worker and id <> all(:busy::int[]) end
    for update skip locked))`;

/** Takes the free lanes of the worker's share, and gives up those outside it that are not `busy`. */
export async function rebalance(sql: Sql, worker: string, share: Share, busy: number[]): Promise<void> {
  await sql(REBALANCE, { ...share, worker, busy });
}

const RECORD_SECRETS = `
  update workers set missing_secrets = :missing, variables = :variables
  where id = :worker and (missing_secrets <> :missing or variables is null)`;

/** Notes on the worker's row which secrets it cannot read, and the names of the variables that it has. */
export async function recordSecrets(sql: Sql, worker: string, missing: object[], variables: string[]): Promise<void> {
  await sql(RECORD_SECRETS, { worker, missing: JSON.stringify(missing), variables: JSON.stringify(variables) });
}

/** read.ts explains `state between`. */
const SURVEY = `
  select id, breaker_epoch, ms(oldest.aged_from) as oldest_aged_from,
         coalesce(
           (select true from waiting_deliveries where lane_id = lanes.id and state = 'pending' and due_at <= now()
            order by due_at limit 1),
           (select due_at <= now() from waiting_deliveries where lane_id = lanes.id and state = 'retrying'
            order by due_at, event_seq limit 1),
           false) as due,
         coalesce(
           (select true from waiting_deliveries
            where lane_id = lanes.id and priority and state between 'pending' and 'pending' and due_at <= now()
            order by state, due_at limit 1),
           (select due_at <= now() from waiting_deliveries
            where lane_id = lanes.id and priority and state between 'retrying' and 'retrying'
            order by state, due_at limit 1),
           false) as priority_due
  from lanes, lateral (select aged_from from waiting_deliveries where lane_id = lanes.id order by aged_from limit 1) oldest
  where worker_id = :worker`;

/** This worker's lanes in which something waits. It finds the same work as the hints do, for when one is lost. */
export function survey(sql: Sql, worker: string): Promise<(Surveyed & { id: number })[]> {
  return sql(SURVEY, { worker });
}

const LOCK_LANES = "select id from lanes where id = any(:lanes::int[]) order by id for update";

/** Comes before any change to several of a lane's waiting deliveries. The fixed order prevents deadlocks. */
export async function lockLanes(sql: Sql, lanes: number[]): Promise<void> {
  await sql(LOCK_LANES, { lanes });
}
