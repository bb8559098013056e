-- What is needed to notice that the database's clock was set back, and to make up for it. Exactly one row.
create table clock (
  id boolean primary key default true check (id),
  -- When a worker last stopped. While one runs, workers.seen_at says how late it has been.
  stopped_at timestamptz,
  -- The events up to this one came in before the last step back, whatever their received_at says.
  last_event_seq bigint not null default 0,
  -- The last step back: when it was noticed, by which transaction, and how long it was.
  stepped_at timestamptz,
  stepped_xid bigint,
  step_ms bigint,
  -- The waiting deliveries from this event on have still to follow it. Null when all have.
  next_event_seq bigint
);
insert into clock default values;
