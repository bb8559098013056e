import { type Context, perContext } from "@/lib/base/context";
import { bumpConfigVersion } from "@/lib/routing/version";

const FIRST_MS = 600_000;
const EVERY_MS = 86_400_000;

const scheduleOf = perContext(() => ({ dueAt: performance.now() + FIRST_MS }));

/** Once a day, because it reads every event. */
export async function sweepWhenDue(ctx: Context): Promise<void> {
  const schedule = scheduleOf(ctx);
  if (performance.now() < schedule.dueAt) return;
  schedule.dueAt = performance.now() + EVERY_MS;
  await sweepUnused(ctx);
}

/** Deletes the routings that explain no event any more, and the deleted levels that bind none. */
export async function sweepUnused({ db }: Context): Promise<void> {
  const [unused] = await db.sql<{ routings: string[]; levels: number[]; seen: number }>(
    `with used as materialized (select routing_id, pair_uid, min(seq) as first, max(seq) as last from events group by 1, 2)
     select array(select id from routings except select routing_id from used) as routings,
            array(select id from deleted_levels where not exists (
              select from used where first <= last_event_seq
                and (pair_uid is null or scope not like 'pair:%' or scope = 'pair:' || pair_uid))) as levels,
            (select coalesce(max(last), 0) from used) as seen`,
  );
  if (!unused || unused.routings.length + unused.levels.length === 0) return;
  await db.hot.transaction(async (sql) => {
    await sql(
      `delete from routings where id = any(array(
         select unnest($1::text[]) collate "C" except select routing_id from events where seq > $2))`,
      [unused.routings, unused.seen],
    );
    await sql("delete from deleted_levels where id = any($1::int[])", [unused.levels]);
    // Processes remember which routings they have stored, and forget it with the version.
    await bumpConfigVersion({ sql });
  });
}
