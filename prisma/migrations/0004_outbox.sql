-- The hot tables have no foreign keys: each would lock a parent row for every event taken in.
--
-- Some indexes are partial on a condition that always holds, such as `lane_id is not null`. That keeps a look-up by
-- primary key off them: planned while the table is empty, it would find them just as cheap, and scan them whole later.

-- Why targets passed an event over. Events that were routed alike share one row.
create table routings (
  id text collate "C" primary key,
  explanation jsonb not null
);

create table events (
  seq bigint generated always as identity primary key,
  occurred_at timestamptz not null,
  received_at timestamptz not null default now(),
  -- How many deliveries it was given.
  deliveries integer not null,
  event_id text collate "C" not null unique,
  type text collate "C" not null,
  correlation_id text,
  pair_uid text collate "C",
  -- The account it was routed under, the email in lower case.
  account_provider text collate "C",
  account_email text collate "C",
  routing_id text collate "C" not null,
  -- JSON as text: jsonb would reorder keys, and refuses \u0000 and lone surrogates.
  source text not null,
  scope text not null,
  data text not null
);
create index events_by_time on events (received_at);
create index events_by_type on events (type, seq) where type is not null;
create index events_by_pair on events (pair_uid, seq) where pair_uid is not null;
create index events_by_account on events (account_email, seq) where account_email is not null;
create index events_unwanted on events (seq) where deliveries = 0;

create table workers (
  id uuid primary key,
  host text not null,
  pid integer not null,
  version text not null,
  started_at timestamptz not null default now(),
  seen_at timestamptz not null default now(),
  -- The lanes that name a worker are its own while its row exists. Past this time, another worker deletes the row.
  lease_until timestamptz not null,
  -- It has no share of the lanes any more, and keeps only those with requests in flight.
  stopping boolean not null default false,
  -- [{target_key, source}]: variables and key files that this worker cannot read.
  missing_secrets jsonb not null default '[]'
);

-- Whoever changes several waiting deliveries of a lane locks the lane's row first (lanes in order of id),
-- or skips locked deliveries. That is what keeps the worker and bulk changes free of deadlocks.
create table lanes (
  id integer generated always as identity primary key,
  target_key text collate "C" not null unique,
  scope text collate "C" not null,
  name text not null,
  state text not null default 'active' check (state in ('active', 'paused', 'disabled')),
  created_at timestamptz not null default now(),
  paused_at timestamptz,
  -- A lane outlives its target, because history points at it.
  removed_at timestamptz,

  worker_id uuid,
  -- Raised each time the lane changes hands. Every write by a worker checks it.
  fence integer not null default 0,

  -- Raised by anyone but the worker who writes the breaker's columns, so that the worker reads them again.
  breaker_epoch integer not null default 0,
  -- Failures in a row that count toward the breaker.
  breaker_failures integer not null default 0,
  breaker_opened_at timestamptz,
  failed_probes integer not null default 0,
  next_probe_at timestamptz,
  -- The receiver's Retry-After.
  hold_until timestamptz,
  -- Failed tries in a row, of any kind, and when the first of them was.
  failed_tries integer not null default 0,
  failing_since timestamptz,
  -- Whether one of those tries carried an event that is not Tierhook's own.
  failed_producer_event boolean not null default false,

  last_attempt_at timestamptz,
  last_delivered_at timestamptz,
  last_failure_at timestamptz,
  last_failure_category text,
  last_failure_code text,
  last_failure_status smallint
) with (fillfactor = 50);

-- A delivery is (event_seq, slot). It lives here while it waits and moves to finished_deliveries when it ends,
-- so that this table stays as small as the backlog.
create table waiting_deliveries (
  event_seq bigint not null,
  created_at timestamptz not null default now(),
  due_at timestamptz not null default now(),
  -- max_age_seconds counts from here. A replay resets it, and resuming a lane adds the pause.
  aged_from timestamptz not null default now(),
  slot integer not null,
  lane_id integer not null,
  attempts integer not null default 0,
  -- The allowance of max_attempts counts from here.
  attempts_at_replay integer not null default 0,
  replays integer not null default 0,
  schema_version smallint not null,
  priority boolean not null,
  state text collate "C" not null default 'pending' check (state in ('pending', 'retrying')),
  last_attempt_at timestamptz,
  last_status smallint,
  category text collate "C",
  error_code text,
  -- The attempts so far, oldest first.
  history jsonb not null default '[]',
  primary key (event_seq, slot)
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 20000, autovacuum_vacuum_cost_delay = 0);
create index waiting_in_order on waiting_deliveries (lane_id, state, event_seq, slot) where lane_id is not null;
create index waiting_by_age on waiting_deliveries (lane_id, aged_from, event_seq) where lane_id is not null;
create index waiting_retries on waiting_deliveries (lane_id, due_at, event_seq) where state = 'retrying';
create index waiting_priority on waiting_deliveries (lane_id, state, due_at, event_seq, slot) where priority;

create table finished_deliveries (
  event_seq bigint not null,
  created_at timestamptz not null,
  finished_at timestamptz not null default now(),
  slot integer not null,
  lane_id integer not null,
  attempts integer not null default 0,
  replays integer not null default 0,
  schema_version smallint not null,
  priority boolean not null,
  state text collate "C" not null check (state in ('delivered', 'dead_letter', 'discarded')),
  last_status smallint,
  category text collate "C",
  error_code text,
  history jsonb not null default '[]',
  primary key (event_seq, slot)
);
create index finished_in_order on finished_deliveries (lane_id, state, event_seq, slot) where lane_id is not null;
create index finished_dead_by_cause on finished_deliveries (lane_id, category, finished_at) where state = 'dead_letter';

-- The sum of `count` is the number of deliveries per lane, state and (for dead letters) category.
-- Each connection adds to rows of its own, so that writers never wait for one another here.
create table lane_tallies (
  lane_id integer not null,
  state text collate "C" not null,
  category text collate "C" not null,
  writer integer not null,
  count bigint not null,
  primary key (lane_id, state, category, writer)
) with (fillfactor = 30);

create function tally_deliveries() returns trigger language plpgsql as $$
begin
  insert into tierhook.lane_tallies as tally
  select lane_id, state, case state when 'dead_letter' then category else '' end, pg_backend_pid(),
         count(*) * tg_argv[0]::integer
  from changed group by 1, 2, 3
  on conflict (lane_id, state, category, writer) do update set count = tally.count + excluded.count;
  return null;
end $$;

do $$
declare
  deliveries text;
  change record;
begin
  foreach deliveries in array array['waiting_deliveries', 'finished_deliveries'] loop
    for change in select * from (values ('insert', 'new', 1), ('delete', 'old', -1), ('update', 'new', 1), ('update', 'old', -1))
      as changes (verb, side, sign)
    loop
      execute format(
        'create trigger tally_%1$s_%2$s after %1$s on %4$I referencing %2$s table as changed
         for each statement execute function tally_deliveries(%3$L)',
        change.verb, change.side, change.sign, deliveries);
    end loop;
  end loop;
end $$;

-- Tries per lane and time bucket. span_seconds is 60 or 3600; 0 holds the totals, under the epoch as its bucket.
create table lane_stats (
  lane_id integer not null,
  span_seconds integer not null,
  bucket timestamptz not null,
  delivered bigint not null,
  failed bigint not null,
  latency_sum_ms bigint not null,
  -- Tries per latency bucket, not cumulative; the bounds are in lib/lanes/latency.ts.
  latency_counts bigint[] not null,
  primary key (lane_id, span_seconds, bucket)
) with (fillfactor = 70);

create table emergency_stops (
  scope text collate "C" primary key,
  mode text not null check (mode in ('data', 'all')),
  started_at timestamptz not null default now(),
  started_by text not null
);

-- When a transfer.progress event last went on, per pair.
create table progress_gates (
  pair_uid text collate "C" primary key,
  passed_at timestamptz not null
);

-- A test that the web process asked for and a worker sends. The row lives as long as the request.
create table test_sends (
  id uuid primary key,
  created_at timestamptz not null default now(),
  sealed_request text not null,
  claimed boolean not null default false,
  result jsonb
);

-- What Tierhook's own events last said about a lane.
create table lane_notices (
  lane_id integer primary key,
  -- Set while the last word was that the target is down.
  down_since timestamptz,
  down_noticed_at timestamptz,
  recovery_noticed_at timestamptz,
  dead_letters_noticed_at timestamptz
);
