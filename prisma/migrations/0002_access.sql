create table audit_entries (
  id bigint generated always as identity primary key,
  at timestamptz not null default now(),
  actor text not null,
  -- A token can be named like a user.
  actor_kind text not null,
  action text not null,
  subject text not null,
  before jsonb,
  after jsonb
);

create table users (
  id integer generated always as identity primary key,
  -- In lower case.
  email text not null unique,
  role text not null check (role in ('viewer', 'operator', 'admin')),
  -- argon2id. Null for someone who signs in through OIDC only.
  password_hash text,
  created_at timestamptz not null default now(),
  last_sign_in_at timestamptz
);

-- A sign-in cookie names one of these, encrypted, and works for as long as the row is here.
create table sessions (
  id uuid primary key default gen_random_uuid(),
  user_id integer not null references users on delete cascade,
  expires_at timestamptz not null
);

create table api_tokens (
  id integer generated always as identity primary key,
  name text not null unique,
  role text not null check (role in ('ingest', 'viewer', 'operator', 'admin')),
  -- SHA-256. A token is 32 random bytes, so a slow hash would add nothing.
  hash text not null unique,
  -- The token's last characters, to tell which one a program holds.
  hint text not null,
  created_at timestamptz not null default now(),
  last_used_at timestamptz
);
