/** Every `table.column` that holds a time. */
export const TIME_COLUMNS = `
  select table_name, column_name from information_schema.columns join information_schema.tables using (table_schema, table_name)
  where table_schema = 'tierhook' and data_type = 'timestamp with time zone' and table_type = 'BASE TABLE'
    and table_name not in ('migrations', 'lane_stats', 'audit_entries')`;

/**
 * As if the clock had been set back an hour: in one moment, every stored time becomes an hour later.
 * It gives way to Tierhook's own transactions, so it may have to be tried again.
 */
export const STEP_BACK = `
  do $$ declare found record; begin
    set local lock_timeout = '200ms';
    for found in select distinct table_name from (${TIME_COLUMNS}) times loop
      execute format('lock tierhook.%I in exclusive mode', found.table_name);
    end loop;
    for found in select table_name, string_agg(format('%1$I = %1$I + interval ''1 hour''', column_name), ',') as changes
      from (${TIME_COLUMNS}) times group by 1
    loop
      execute format('update tierhook.%I set %s', found.table_name, found.changes);
    end loop;
  end $$`;
