-- What is broken, or was. A row changes in the transaction that stores its event.
create table problems (
  id bigint generated always as identity primary key,
  -- A hash of the sender, the scope and the subject. Only a key's latest generation can be open.
  key text collate "C" not null,
  generation integer not null,
  -- A source's id, or else the first word of the event's type.
  sender text collate "C" not null,
  -- What it is about, where that is a source, a watch or a lane.
  source_id text collate "C",
  watch_id text collate "C",
  lane_id integer,
  pair_uid text collate "C",
  account_provider text collate "C",
  account_email text collate "C",
  -- Tierhook's own: it never lapses, and no operator can close it.
  own boolean not null,
  -- No event closes it.
  one_off boolean not null,

  -- The latest report. Its words are copied, so that a problem keeps no event alive.
  level text collate "C" not null check (level in ('problem', 'urgent')),
  event text not null,
  title text not null,
  message text,
  link text,

  opened_at timestamptz not null,
  -- When the latest report arrived, and when the latest news of any kind occurred.
  last_at timestamptz not null,
  news_at timestamptz not null,
  -- Its reports.
  count bigint not null,
  -- It has ended and opened again.
  reopened boolean not null,
  acknowledged_at timestamptz,
  closed_at timestamptz,
  closed_by text check (closed_by in ('event', 'operator', 'lapse', 'removal')),
  -- The event that last opened or closed it.
  turn_seq bigint not null,
  -- The lanes of people's targets that got a report and no end yet.
  audience integer[] not null,
  -- A report of it went to a target for people.
  for_people boolean not null default false,
  unique (key, generation)
) with (fillfactor = 70);
-- A further report changes no indexed column.
create index problems_open on problems (level, opened_at) where closed_at is null;
create index problems_of_sender on problems (sender) include (id, level, event, own, for_people, acknowledged_at)
  where closed_at is null;
create index problems_awaiting_sequel on problems (sender) where closed_at is null and one_off and audience <> '{}';
create index problems_of_lane on problems (lane_id, generation) where lane_id is not null;
create index problems_closed on problems (closed_at, id) where closed_at is not null;

-- What each event was to a problem. lib/problems/change.ts explains the roles. A row goes with its event.
create table problem_events (
  event_seq bigint not null,
  problem_id bigint not null,
  role text collate "C" not null,
  primary key (event_seq, problem_id)
);
create index problem_events_in_order on problem_events (problem_id, event_seq) where problem_id is not null;

-- Who was told of a problem: the lanes whose message about it arrived, and when the latest did.
create table problem_hearers (
  problem_id bigint not null,
  lane_id integer not null,
  told_at timestamptz not null,
  primary key (problem_id, lane_id)
);

-- What a lane last said on a topic, which is a problem's key or the words of another event.
create table tellings (
  lane_id integer not null,
  topic text collate "C" not null,
  -- Whether the message said that a problem is open, and which one, at what level, in which event's words.
  open boolean not null,
  problem_id bigint,
  level text not null,
  event_seq bigint not null,
  told_at timestamptz not null,
  -- The message is on its way, or its attempt failed: the person may have it or not.
  unsure boolean not null,
  -- How many messages in a row were repeats. Each doubles the window.
  repeats integer not null,
  reminders integer not null default 0,
  reminded_at timestamptz,
  primary key (lane_id, topic)
) with (fillfactor = 70);
create index tellings_open on tellings (problem_id) where open or unsure;

-- What a lane has sent of late. Each sender's urgent messages have a budget of their own, and all others share ''.
create table budgets (
  lane_id integer not null,
  sender text collate "C" not null,
  last_at timestamptz not null,
  -- How many milliseconds before last_at each message of that minute went.
  ages integer[] not null,
  -- Since when only digests go.
  storm_since timestamptz,
  -- How many parts of a long summary have gone, while more are to come.
  parts integer not null,
  primary key (lane_id, sender)
) with (fillfactor = 50);

-- All that a mute names must match. It lasts while `until` is to come; lifting it sets `until` to now.
create table mutes (
  id bigint generated always as identity primary key,
  created_at timestamptz not null default now(),
  created_by text not null,
  until timestamptz not null,
  problem_id bigint,
  source_id text,
  scope text,
  target text,
  text text
);

-- The Acknowledge link of one message.
create table ack_links (
  -- SHA-256 of the token, in base64url.
  token_hash text collate "C" primary key,
  lane_id integer not null,
  -- The message's title: all that the page may show.
  title text not null,
  -- {problem id: the level that the message told}
  problems jsonb not null,
  expires_at timestamptz not null
);

-- The rows above take the place of what lanes remembered. What was held is looked at afresh.
alter table lanes drop memory;
alter table waiting_deliveries add reminder boolean not null default false, drop held_about;
update waiting_deliveries set held = 'repeat' where held = 'recalled';

-- Inside the worker, a time is a number of milliseconds since the epoch. These turn one into the other.
create function ms(at timestamptz) returns float8 language sql stable return date_part('epoch', at) * 1000;
create function time_of(ms float8) returns timestamptz language sql immutable return to_timestamp(ms / 1000);

-- Tierhook's own problems are announced again, which opens their rows.
alter table lane_notices drop down_since, drop down_noticed_at, drop recovery_noticed_at;
update troubles set noticed_state = 'recovered', noticed_at = null where state <> 'recovered';

-- Many rows reach a statement cheapest as one text for each column. An empty cell is null.
create function cells(joined text) returns text[] language sql immutable return string_to_array(joined, chr(30), '');
