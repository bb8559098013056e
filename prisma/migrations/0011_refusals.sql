-- Requests that were refused, a row for each sender and cause. Never anything of a request's body.
create table refusals (
  -- A hash of what the requests have in common.
  id text collate "C" primary key,
  code text not null,
  -- The token's name, if it is or was one of this installation's.
  token text,
  address text not null,
  detail text not null,
  count bigint not null,
  first_at timestamptz not null,
  last_at timestamptz not null
);

-- So that a program which goes on using a revoked token can be named. These let nobody in.
create table revoked_tokens (
  hash text primary key,
  name text not null
);

create function remember_revoked_token() returns trigger language plpgsql as $$
begin
  insert into tierhook.revoked_tokens values (old.hash, old.name) on conflict do nothing;
  return null;
end $$;
revoke execute on function remember_revoked_token from public;
create trigger revoked after delete on api_tokens for each row execute function remember_revoked_token();

-- Health counts these, whatever else waits in the inbox.
create index inbox_refused on inbox (id) where refusal is not null;

-- The checks mirror those of POST /api/events, so that a bad call fails here, in the caller.
create or replace function emit(event text, data json, scope json default '{}') returns text
language plpgsql security definer set search_path = pg_catalog, pg_temp set standard_conforming_strings = on as $$
declare
  event_id text := gen_random_uuid();
  problem text;
  body text;
  brackets text;
begin
  -- Postgres cannot look into JSON that holds \u0000 or half a surrogate pair, so it looks into a copy without them.
  with readable as (
    select regexp_replace(replace(scope::text, '\\', 'A'),
      '\\u(d[89ab]..\\ud[c-f]..|d[89a-f]..|0000)', 'A', 'gi')::json as scope
  ),
  members (name, value, kind, longest) as (
    select 'data', data, 'object', null::integer
    union all select 'scope', readable.scope, 'object', null from readable
    union all select 'scope.' || array_to_string(path, '.'), readable.scope #> path, kind, longest
    from readable, (values
      ('{pair_id}'::text[], 'string', 512), ('{pair_label}', 'string', 8192), ('{local_path}', 'string', 8192),
      ('{remote_folder_id}', 'string', 8192), ('{account}', 'object', null),
      ('{account,provider}', 'string', 128), ('{account,email}', 'string', 320)) as known (path, kind, longest)
  )
  select case when json_typeof(value) <> kind then format('%s must be a JSON %s, not a JSON %s', name, kind, json_typeof(value))
              else format('%s must be at most %s characters', name, longest) end
  into problem from members
  where json_typeof(value) <> 'null'
    and case when json_typeof(value) <> kind then true when kind = 'string' then length(value #>> '{}') > longest end
  limit 1;

  if event is null or event !~ ('^[^\u0000-\u0020\u002a\u007f-\u00a0\u00ad\u0600-\u0605\u061c\u06dd\u070f\u0890-\u0891\u08e2\u1680\u180e'
    || '\u2000-\u200f\u2028-\u202f\u205f-\u206f\u3000\ud800-\uf8ff\ufdd0-\ufdef\ufeff\ufff0-\ufffb\ufffe-\uffff'
    || '\U000110bd\U000110cd\U00013430-\U0001343f\U0001bca0-\U0001bca3'
    || '\U0001d173-\U0001d17a\U000e0000-\U000e007f\U000e01f0-\U0010ffff]{1,128}$') then
    problem := 'event must be 1 to 128 characters without spaces, invisible characters or *, such as sync.completed';
  end if;

  body := format('{"event":%s,"event_id":"%s","occurred_at":"%s","scope":%s,"data":%s}',
    to_json(event), event_id, to_char(clock_timestamp() at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'),
    coalesce(scope::text, 'null'), coalesce(data::text, 'null'));
  if octet_length(body) > 8 * 1024 * 1024 then
    problem := 'the event is over the limit of 8 MiB';
  elsif length(body) - length(translate(body, '[{', '')) > 64 then
    -- With the strings gone, each round takes away the innermost level.
    brackets := regexp_replace(regexp_replace(body, '\\.', '', 'g'), '"[^"]*"', '', 'g');
    brackets := translate(regexp_replace(brackets, '[^][{}]+', '', 'g'), '[]', '{}');
    for level in 1..64 loop
      brackets := replace(brackets, '{}', '');
    end loop;
    if brackets <> '' then
      problem := 'the event is nested deeper than the limit of 64 levels';
    end if;
  end if;

  if problem is not null then
    raise invalid_parameter_value using message = 'tierhook.emit: ' || problem;
  end if;
  insert into tierhook.inbox (body) values (body);
  perform pg_notify('tierhook', 'inbox');
  return event_id;
end $$;
