-- A backfill gives a target stored events that it has no delivery for. Its items are events, and `lanes` holds its lane.
alter table jobs
  drop constraint jobs_kind_check,
  add constraint jobs_kind_check check (kind in ('replay', 'discard', 'backfill'));
