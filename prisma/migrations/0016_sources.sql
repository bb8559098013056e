-- A source is encrypted whole, as a block is: it holds its key and its secret.
create table sources (
  name text collate "C" primary key,
  sealed text not null
);

-- The names of deleted and renamed sources. Their stored events stay out of the reach of `*`.
create table former_sources (
  name text collate "C" primary key,
  -- The newest event at that time.
  last_event_seq bigint not null
);

-- What each source has sent. It outlasts the events.
create table source_tallies (
  source_id text collate "C" primary key,
  accepted bigint not null,
  duplicates bigint not null,
  refused bigint not null,
  last_heard_at timestamptz,
  last_event_id text
);

-- Set when the request came to a source's address.
alter table refusals add column source_id text;
