-- Events from tierhook.emit(), until a worker takes them in. A worker deletes what it takes and keeps no
-- position, so transactions may commit in any order.
create table inbox (
  id bigint generated always as identity primary key,
  -- The event as POST /api/events would get it.
  body text not null,
  -- Why a worker could not take it in. The row then stays, and holds up no other.
  refusal text
);

-- The checks mirror those of POST /api/events, so that a bad call fails here, in the caller.
create function emit(event text, data json, scope json default '{}') returns text
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  event_id text := gen_random_uuid();
  problem text;
  body text;
  brackets text;
begin
  -- Postgres cannot look into JSON that holds \u0000 or half a surrogate pair, so it looks into a copy without them.
  with readable as (
    select regexp_replace(scope::text, '\\u(0000|[dD][89a-fA-F]..)', '\\u0041', 'g')::json as scope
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

  if event is null or event !~ '^[^[:space:][:cntrl:]*]{1,128}$' then
    problem := 'event must be 1 to 128 characters without spaces or *, such as sync.completed';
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

-- A producer's role is given this function, and the use of the schema. It can then read nothing.
revoke execute on function emit, tally_deliveries from public;
