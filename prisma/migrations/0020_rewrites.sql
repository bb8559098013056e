-- A change to the backlog of some lanes that has been decided, and is carried out in steps.
create table rewrites (
  id integer generated always as identity primary key,
  created_at timestamptz not null default now(),
  -- The config_version that decided it. It leaves alone what was queued under that version or a later one.
  version integer not null,
  change jsonb not null,
  -- Whether its lanes must not send what it has yet to reach.
  holds boolean not null,
  -- The lanes that are left, and how far it has come in the first.
  lanes integer[] not null,
  last_event_seq bigint not null default 0,
  -- For a move, the lanes that may receive.
  into_lanes integer[] not null
);

-- The config_version under which it came into its lane.
alter table waiting_deliveries add queued_under integer not null default 0;

-- [[from, to]] in milliseconds, oldest first: the pauses that have ended, and that a waiting delivery may have sat through.
alter table lanes add pauses jsonb;

-- A delivery's aged_from with its lane's pauses added.
create function with_pauses(aged_from timestamptz, lane integer) returns timestamptz language plpgsql stable as $$
begin
  return aged_from + coalesce((
    select sum(pause.ended - greatest(pause.began, aged_from))
    from tierhook.lanes, lateral (
      select to_timestamp((span ->> 0)::float8 / 1000), to_timestamp((span ->> 1)::float8 / 1000)
      from jsonb_array_elements(pauses) span
      union all select paused_at, now() where paused_at is not null) as pause (began, ended)
    where id = lane and pause.ended > aged_from), '0');
end $$;
