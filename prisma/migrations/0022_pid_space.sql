-- Workers with the same value can see each other's processes. Null where the system does not say.
alter table workers add column pid_space text;
