-- What a producer says of an event for a person to read. The level is the one that was given, not the one that counts.
alter table events add title text, add message text, add level text, add link text;

-- A function cannot gain arguments, and two of one name would make calls and grants ambiguous. So a new one takes over.
alter function emit rename to emit_before_wording;

-- The checks mirror those of POST /api/events, so that a bad call fails here, in the caller.
create function emit(event text, data json default '{}', scope json default '{}',
  title text default null, message text default null, level text default null, link text default null) returns text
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

  body := format('{"event":%s,"event_id":"%s","occurred_at":"%s","scope":%s,"data":%s%s}',
    to_json(event), event_id, to_char(clock_timestamp() at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'),
    coalesce(scope::text, 'null'), coalesce(data::text, 'null'),
    concat(',"title":' || to_json(left(title, 250)), ',"message":' || to_json(left(message, 4000)),
           ',"level":' || to_json(left(level, 100)), ',"link":' || to_json(left(link, 4000))));
  if octet_length(body) > 8 * 1024 * 1024 then
    problem := 'the event is over the limit of 8 MiB';
  elsif length(body) - length(translate(body, '[{', '')) > 64 then
    -- With the strings gone, each round takes away the innermost level.
    brackets := regexp_replace(regexp_replace(body, '\\.', '', 'g'), '"[^"]*"', '', 'g');
    brackets := translate(regexp_replace(brackets, '[^][{}]+', '', 'g'), '[]', '{}');
    for round in 1..64 loop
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

revoke execute on function emit from public;

do $$
declare
  granted record;
begin
  for granted in
    select grantee, is_grantable from pg_proc, aclexplode(proacl)
    where oid = 'tierhook.emit_before_wording'::regproc and grantee <> proowner
  loop
    execute format('grant execute on function tierhook.emit to %s %s',
      case when granted.grantee = 0 then 'public' else granted.grantee::regrole::text end,
      case when granted.is_grantable then 'with grant option' end);
  end loop;
  begin
    drop function tierhook.emit_before_wording;
  exception when dependent_objects_still_exist then
    -- An application's view or function is bound to it, and goes on working.
    null;
  end;
end $$;
