import type { Db } from "@/lib/base/db/database";
import type { Configuration } from "@/lib/config/configuration";
import { newNames, type Rename, reaches } from "@/lib/config/rename";
import type { Scope } from "@/lib/events/scope";
import { lockLanes } from "./lock";

/** Gives a target's lanes its new name, removed ones too. Deliveries name their lane by its id, and so stay. */
export async function renameLanes(tx: Db, configuration: Configuration, rename: Rename): Promise<void> {
  const names = newNames(configuration, rename);
  const named = await tx.sql<{ id: number; scope: Scope; name: string }>(
    "select id, scope, name from lanes where name = any($1::text[])",
    [[...names.keys()]],
  );
  const lanes = named.filter(({ scope }) => reaches(configuration, rename, scope));
  await lockLanes(
    tx,
    lanes.map(({ id }) => id),
  );
  await tx.sql(
    `insert into former_names (lane_id, last_event_seq, name)
     select id, (select coalesce(max(seq), 0) from events), name from lanes where id = any($1::int[])
     on conflict do nothing`,
    [lanes.map(({ id }) => id)],
  );
  for (const [from, to] of names) {
    const ids = lanes.filter(({ name }) => name === from).map(({ id }) => id);
    await tx.sql("update lanes set name = $2::text, target_key = scope || '|' || $2::text where id = any($1::int[])", [
      ids,
      to,
    ]);
  }
}
