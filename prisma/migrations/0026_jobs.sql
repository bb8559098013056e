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
