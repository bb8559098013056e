-- A delivery that is held for a summary is pending, with a due_at still to come. `held` says why, and `held_about`
-- is a hash of what it gives news of.
alter table waiting_deliveries add urgent boolean not null default false, add held text, add held_about text;
update waiting_deliveries set urgent = true from events
where priority and seq = event_seq and (type = 'deletion.blocked' or level = 'urgent');
create index waiting_urgent on waiting_deliveries (lane_id, state, due_at, event_seq, slot) where urgent;

-- What a lane that collapses messages has sent of late.
alter table lanes add memory json;

-- Per format and host: when the requests so far will have been paid for at the service's pace.
create table paces (
  key text collate "C" primary key,
  clear_at timestamptz not null
) with (fillfactor = 50);
