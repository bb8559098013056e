create table accounts (
  -- account:<provider>:<email in lower case>
  scope text collate "C" primary key,
  seq integer generated always as identity,
  provider text not null,
  email text not null,
  -- Made by ingest, and not yet adopted by a person.
  discovered boolean not null
);

create table pairs (
  uid text collate "C" primary key,
  seq integer generated always as identity,
  label text not null,
  provider text not null,
  account_id text not null,
  local_path text not null,
  remote_folder_id text not null,
  discovered boolean not null,
  -- The scope of another account that an event named for this pair.
  seen_under text
);

-- A block is encrypted whole: its URLs, header values and templates may hold credentials as much as its secrets do.
create table blocks (
  scope text collate "C" primary key,
  sealed text not null
);

-- The types beyond the catalogue.
create table event_types (
  type text collate "C" primary key,
  description text not null,
  discovered boolean not null
);

-- The scopes that TIERHOOK_CONFIG_FILE owns.
create table managed_scopes (
  scope text collate "C" primary key
);

-- How the last reading of that file went. At most one row.
create table managed_file (
  id boolean primary key default true check (id),
  path text not null,
  read_at timestamptz not null,
  -- Why it was refused, sealed because it may quote the file.
  sealed_error text
);
