-- The events that a watch waits for, noted in the transaction that stores them. A worker takes each row once.
create table watch_signs (
  id bigint generated always as identity primary key,
  received_at timestamptz not null default now(),
  event_id text not null,
  type text not null,
  -- It outlasts a rename, which changes the type.
  source_id text,
  -- "global", and the event's account and pair.
  scopes jsonb not null
);

-- The events that no worker has read yet, and those that may have committed behind its reading.
insert into watch_signs (received_at, event_id, type, scopes)
select max(received_at), max(event_id), type,
       jsonb_build_array('global', 'account:' || account_provider || ':' || account_email, 'pair:' || pair_uid)
from events
where received_at > (select read_until - interval '15 seconds' from watch_clock) and received_at <= now()
  and exists (select from watches where due_at is not null)
group by type, account_provider, account_email, pair_uid
order by 1;

-- lib/policy/watch.ts explains these.
alter table watches
  add retell boolean not null default false,
  add started_at timestamptz,
  add failure_id text,
  add run_seconds jsonb not null default '[]';
update watches set retell = true where missed_at is not null;
update watches set failure_id = (
  select event_id from (
    select * from events where type = split_part(settings -> 'events' ->> 0, '.', 1) || '.failed' order by seq desc limit 1
  ) latest
  where received_at > greatest(last_seen_at, counts_from) and source like '%"kind":"ping"%')
where due_at is not null;

-- `**` was the same as `*`, and now covers more.
update watches set settings = jsonb_set(settings, '{events}', replace(settings ->> 'events', '"**"', '"*"')::jsonb);

alter table watch_clock
  drop read_until,
  drop resumed_at,
  -- When a web process last said that it takes events. Null if none ever has.
  add serving_at timestamptz,
  -- How far the clock has been set back, and may yet be put forward again.
  add set_back_ms bigint not null default 0;

-- The times in which Tierhook may have turned events away. They may overlap.
create table outages (
  began_at timestamptz primary key,
  ended_at timestamptz not null
);
