-- Exactly one row.
create table installation (
  id boolean primary key default true check (id),
  instance_id uuid not null default gen_random_uuid(),
  -- Names the key that the stored secrets are encrypted with.
  key_id text,
  -- Raised by every change to where events go. Processes cache the routing under this number.
  config_version integer not null default 1
);
insert into installation default values;
