-- Those whom the mail server refused in a lane's latest delivered mail.
alter table lanes add column refused_recipients text[] not null default '{}';

-- Only categories are added that no row has yet, so the indexes and tallies made with this function stay right.
create or replace function cause_of(category text, status smallint, error_code text) returns text language sql immutable as $$
  select case
    when category in ('http_300', 'http_400', 'http_500', 'gone') then coalesce(status::text, 'unknown')
    when category in ('network_error', 'egress_denied', 'secret_unavailable', 'render_failed', 'expired',
                      'mail_deferred', 'mail_refused', 'broker_refused')
      then coalesce(error_code, status::text, 'unknown')
    else '' end
$$;
