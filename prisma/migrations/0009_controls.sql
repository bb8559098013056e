-- What tells failures of one category apart: the receiver's status, or the error's code.
-- Empty where the category is the whole cause.
create function cause_of(category text, status smallint, error_code text) returns text language sql immutable as $$
  select case
    when category in ('http_300', 'http_400', 'http_500', 'gone') then coalesce(status::text, 'unknown')
    when category in ('network_error', 'egress_denied', 'secret_unavailable', 'render_failed', 'expired')
      then coalesce(error_code, status::text, 'unknown')
    else '' end
$$;

-- A dead letter's cause. For a waiting delivery, 'replay' if that is why it waits: max_backlog leaves those out.
alter table lane_tallies
  add column cause text collate "C" not null default '',
  drop constraint lane_tallies_pkey,
  add primary key (lane_id, state, category, cause, writer);

create or replace function tally_deliveries() returns trigger language plpgsql as $$
begin
  insert into tierhook.lane_tallies as tally (lane_id, state, category, cause, writer, count)
  select lane_id, state, case state when 'dead_letter' then category else '' end,
         case when state = 'dead_letter' then tierhook.cause_of(category, last_status, error_code)
              when state in ('pending', 'retrying') and replays > 0 then 'replay' else '' end,
         pg_backend_pid(), count(*) * tg_argv[0]::integer
  from changed group by 1, 2, 3, 4
  on conflict (lane_id, state, category, cause, writer) do update set count = tally.count + excluded.count;
  return null;
end $$;

delete from lane_tallies where state in ('pending', 'retrying', 'dead_letter');
insert into lane_tallies (lane_id, state, category, cause, writer, count)
select lane_id, state, '', case when replays > 0 then 'replay' else '' end, 0, count(*)
from waiting_deliveries group by 1, 2, 4
union all
select lane_id, state, category, cause_of(category, last_status, error_code), 0, count(*)
from finished_deliveries where state = 'dead_letter' group by 1, 2, 3, 4;

-- For the first and the last of a group of dead letters, and for the list of one.
create index finished_dead_groups
  on finished_deliveries (cause_of(category, last_status, error_code), lane_id, category, finished_at)
  where state = 'dead_letter';
create index finished_by_cause
  on finished_deliveries (cause_of(category, last_status, error_code), lane_id, state, event_seq, slot)
  where state <> 'delivered';

-- A job that is `counted` has its items, and waits for someone to confirm it.
alter table jobs
  drop constraint jobs_state_check,
  add constraint jobs_state_check check (state in ('counted', 'running', 'done', 'cancelled')),
  -- What was asked for: {filter} or {ids}.
  add column request jsonb not null default '{}',
  -- False until a worker has noted its items.
  add column collected boolean not null default true,
  -- The lanes that a replay queues in. Those that are ordered wait for it, and until it is collected all do.
  add column lanes integer[] not null default '{}',
  -- [{count, cause, next_step}]: matches that could not have been sent, and are not among its items.
  add column left_out jsonb not null default '[]';
