-- Sealed text ends with its label, so that a rotation of the key can seal it anew without knowing whose it is.
update blocks set sealed = sealed || '.' || encode(convert_to(scope, 'UTF8'), 'hex');
update deleted_levels set sealed = sealed || '.' || encode(convert_to(scope, 'UTF8'), 'hex');
update test_sends set sealed_request = sealed_request || '.' || encode(convert_to(id::text, 'UTF8'), 'hex');
update managed_file set sealed_error = sealed_error || '.' || encode('managed file', 'hex');

-- What was derived from the first key and must outlast it. Null until the key is rotated.
alter table installation add column sealed_lasting_keys text;

-- The newest automatic backup. At most one row.
create table last_backup (
  id boolean primary key default true check (id),
  made_at timestamptz not null,
  file text not null,
  bytes bigint not null,
  -- Of the key in it.
  key_id text not null,
  -- Whether it is on the disk that holds the private cluster.
  shares_disk boolean not null
);

-- What is or was last wrong with the backups or the disk. Its event is tierhook.<subject>.<state>.
create table troubles (
  subject text primary key,
  state text not null,
  cause text not null,
  next_step text not null,
  since timestamptz not null default now(),
  -- What Tierhook's own events last said of it.
  noticed_state text not null default 'recovered',
  noticed_at timestamptz
);
