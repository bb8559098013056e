create table watches (
  id uuid primary key,
  name text collate "C" not null,
  -- The members that a person sets, as lib/config/watches.ts has them.
  settings jsonb not null,
  -- TIERHOOK_CONFIG_FILE owns it.
  managed boolean not null,
  -- When it was made, switched on or pointed at other events. Earlier events do not count.
  counts_from timestamptz not null default now(),
  last_seen_at timestamptz,
  -- Null while it is switched off.
  due_at timestamptz,
  -- Set from tierhook.watch.missed until the next event.
  missed_at timestamptz
);

-- Exactly one row.
create table watch_clock (
  id boolean primary key default true check (id),
  -- When a worker last checked the watches, and up to which received_at it has read the events.
  checked_at timestamptz not null default now(),
  read_until timestamptz not null default now(),
  -- The end of the last time in which Tierhook may have been unable to take events.
  resumed_at timestamptz not null default now()
);
insert into watch_clock default values;
