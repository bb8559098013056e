-- Who a user is at the OIDC provider. An email can pass to someone else; this pair cannot.
alter table users
  add oidc_issuer text,
  add oidc_subject text,
  add unique (oidc_issuer, oidc_subject);

-- Someone whom the provider knows, who gave a user's email, and waits for an admin to say that they are that user.
create table sign_in_requests (
  id integer generated always as identity primary key,
  user_id integer not null references users on delete cascade,
  issuer text not null,
  subject text not null,
  email_verified boolean not null,
  asked_at timestamptz not null default now(),
  unique (user_id, issuer, subject)
);

create table failed_sign_ins (
  -- A keyed hash of what is counted: what was typed as an email may be a password.
  key text primary key,
  count integer not null,
  expires_at timestamptz not null
);

alter table api_tokens
  -- As the audit log names them. It outlives the maker.
  add made_by text,
  -- The user who made it, in person or with another token of theirs.
  add user_id integer references users on delete set null;

-- The audit log knows who made the tokens that exist. Oldest first, so that a token's maker is settled before it.
do $$
declare made record;
begin
  for made in
    select distinct on (api_tokens.id) api_tokens.id, actor, actor_kind, at
    from api_tokens join audit_entries on action = 'token.create' and subject = name
    order by api_tokens.id, audit_entries.id desc
  loop
    update api_tokens set made_by = made.actor, user_id = case made.actor_kind
      when 'user' then (select id from users where email = made.actor and created_at <= made.at)
      when 'token' then (select max(user_id) from api_tokens where name = made.actor and id < made.id)
    end
    where id = made.id;
  end loop;
end $$;
