-- A bulk replay or discard.
create table jobs (
  id integer generated always as identity primary key,
  kind text not null check (kind in ('replay', 'discard')),
  state text not null default 'running' check (state in ('running', 'done', 'cancelled')),
  -- Of the request, to recognise a double click.
  request_hash text not null,
  matched integer not null default 0,
  done integer not null default 0,
  skipped integer not null default 0,
  -- The last item dealt with. Items are taken in the order of their key.
  last_event_seq bigint not null default 0,
  last_slot integer not null default 0,
  created_by text not null,
  created_at timestamptz not null default now(),
  -- Jobs take turns, so that a small one does not wait for a large one.
  stepped_at timestamptz not null default now(),
  finished_at timestamptz
);
create index jobs_running on jobs (stepped_at) where state = 'running';

-- What a job matched when it was made, and has yet to deal with.
create table job_items (
  event_seq bigint not null,
  job_id integer not null,
  slot integer not null,
  -- As it was then. A delivery that has been replayed since is left alone.
  replays integer not null,
  primary key (job_id, event_seq, slot)
);

-- For lists by category. Neither holds a delivery that never failed.
create index waiting_by_category on waiting_deliveries (category, lane_id, state, event_seq, slot)
  where category is not null;
create index finished_by_category on finished_deliveries (category, lane_id, state, event_seq, slot)
  where state <> 'delivered';
