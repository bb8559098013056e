-- The names, never the values, of a worker's environment variables. The form checks an `_env` field against them.
alter table workers add column variables jsonb;
