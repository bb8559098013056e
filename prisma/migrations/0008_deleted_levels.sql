-- A deleted account or pair as it was. It still binds the events that were stored while it existed.
create table deleted_levels (
  id integer generated always as identity primary key,
  scope text collate "C" not null,
  last_event_seq bigint not null,
  -- Its row in accounts or pairs.
  record jsonb not null,
  -- Its block, without credentials, header values and the paths of its URLs.
  sealed text not null
);
