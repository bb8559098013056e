import type { Sql } from "@/lib/base/db/sql";
import type { Configuration } from "@/lib/config/configuration";
import { newNames, type Rename, reaches } from "@/lib/config/rename";
import type { Scope } from "@/lib/events/scope";
import { lockLanes } from "./leases";

const LANES_NAMED = "select id, scope, name, removed_at is null as is_live from lanes where name = any(:names::text[])";

const RENAME = `
  with noted as (
    insert into former_names (lane_id, last_event_seq, name)
    select id, (select coalesce(max(seq), 0) from events), name from lanes where id = any(:lanes::int[])
    on conflict do nothing)
  update lanes set name = :name::text, target_key = scope || '|' || :name::text where id = any(:lanes::int[])`;

/** A mute names all targets of that name, so it stays for those in other branches, which keep the name. */
const RENAME_IN_MUTES = `
  with other as (select from lanes where name = :from::text and removed_at is null limit 1),
  copied as (
    insert into mutes (created_at, created_by, until, problem_id, source_id, scope, target, text)
    select created_at, created_by, until, problem_id, source_id, scope, :to::text, text from mutes, other where target = :from)
  update mutes set target = :to where target = :from and not exists (select from other)`;

/** Gives a target's lanes its new name, removed ones too. Deliveries name their lane by its id, and so stay. */
export async function renameLanes(sql: Sql, configuration: Configuration, rename: Rename): Promise<void> {
  const names = newNames(configuration, rename);
  const named = await sql<{ id: number; scope: Scope; name: string; is_live: boolean }>(LANES_NAMED, {
    names: [...names.keys()],
  });
  const reached = named.filter(({ scope }) => reaches(configuration, rename, scope));
  const ids = reached.map(({ id }) => id);
  await lockLanes(sql, ids);
  for (const [from, name] of names) {
    await sql(RENAME, { name, lanes: reached.filter((lane) => lane.name === from).map(({ id }) => id) });
  }
  // A mute does not follow to a name that a target in another branch has, which it would silence too.
  const isShared = named.some(({ id, name, is_live }) => name === rename.to && is_live && !ids.includes(id));
  if (!isShared) await sql(RENAME_IN_MUTES, rename);
}
