-- The names that a lane had before. A routing names the targets that it passed over as they were called then.
create table former_names (
  lane_id integer not null,
  -- The last event that came in under this name.
  last_event_seq bigint not null,
  name text not null,
  primary key (lane_id, last_event_seq)
);

-- A lane's latest test, if it failed. It counts for the lane's health until a test or a delivery gets through.
create table failed_tests (
  lane_id integer primary key,
  failed_at timestamptz not null default now(),
  category text not null,
  error_code text,
  status smallint
);

-- Waiting deliveries now follow a step of the clock through a rewrite, which takes over any that is half done.
insert into rewrites (version, change, holds, lanes, into_lanes)
select (select config_version from installation), '{"kind": "clock"}', false, array(select id from lanes order by id), '{}'
from clock where next_event_seq is not null;
alter table clock drop next_event_seq;

-- No rewrite releases held messages any more. What one had not reached goes when it is due.
delete from rewrites where change ->> 'kind' = 'release';
