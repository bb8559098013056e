import { isDeepStrictEqual } from "node:util";
import type { Db } from "@/lib/base/db/database";
import { notify } from "@/lib/base/db/notify";
import type { Sql } from "@/lib/base/db/sql";
import type { Keyring } from "@/lib/base/keyring";
import { originOf } from "@/lib/base/url";
import { type Configuration, type DeletedLevel, hasScope, pairAt, scopesOf } from "@/lib/config/configuration";
import { changedKeys, goneKeys } from "@/lib/config/edits";
import type { Block } from "@/lib/config/fields";
import { IDENTITY_FIELDS } from "@/lib/config/route-stored";

/** Lets one change of the configuration run at a time. It comes before the transaction reads what it will change. */
export async function lockConfiguration(tx: Pick<Db, "sql">): Promise<void> {
  await tx.sql("select pg_advisory_xact_lock('blocks'::regclass::bigint)::text");
}

/**
 * Makes every process drop its cached routing. An emergency stop waits for the row that this locks,
 * so it comes after whatever may take long or wait for a lane.
 */
export async function bumpConfigVersion(tx: Pick<Db, "sql">): Promise<void> {
  await tx.sql("update installation set config_version = config_version + 1");
  await notify(tx.sql, "config");
}

/** Writes what differs between two versions of the accounts, pairs and event types. */
export async function storeRecords(sql: Sql, before: Configuration, after: Configuration): Promise<void> {
  const pairColumns = "uid label provider account_id local_path remote_folder_id discovered seen_under";
  await storeTable(sql, "accounts", "scope provider email discovered", before.accounts, after.accounts);
  await storeTable(sql, "pairs", pairColumns, before.pairs, after.pairs);
  await storeTable(sql, "event_types", "type description discovered", before.eventTypes, after.eventTypes);
}

/** Writes what differs between two versions, but for the watches. Each block and each source is sealed whole. */
export async function storeConfiguration(
  sql: Sql,
  keyring: Keyring,
  before: Configuration,
  after: Configuration,
): Promise<void> {
  await storeRecords(sql, before, after);
  await storeTable(sql, "blocks", "scope sealed", before.blocks, after.blocks, (block, scope) => ({
    sealed: sealBlock(keyring, block, scope),
  }));
  await storeTable(sql, "sources", "name sealed", before.sources, after.sources, (source, name) => ({
    sealed: keyring.seal(JSON.stringify(source), `source ${name}`),
  }));
  const [was, is] = [new Map(before.managed.entries()), new Map(after.managed.entries())];
  await storeTable(sql, "managed_scopes", "scope", was, is, () => ({}));
  // Only a target's new name changes a level that was deleted before.
  for (const [index, { id, scope, block }] of after.deleted.entries()) {
    if (isDeepStrictEqual(block, before.deleted[index]?.block)) continue;
    const sealed = sealBlock(keyring, block, scope);
    await sql("update deleted_levels set sealed = :sealed where id = :id", { id, sealed });
  }
}

/**
 * Notes the levels and the sources' names that go, for as long as their events are kept. It comes after the version
 * is raised, so that no later event was routed by them.
 */
export async function storeDeletions(
  sql: Sql,
  keyring: Keyring,
  before: Configuration,
  after: Configuration,
): Promise<void> {
  const levels = deletedLevels(before, after).map(({ block, ...level }) => ({
    ...level,
    sealed: sealBlock(keyring, block, level.scope),
  }));
  if (levels.length > 0) {
    await sql(
      `insert into deleted_levels (scope, record, sealed, last_event_seq)
       select *, (select coalesce(max(seq), 0) from events)
       from jsonb_to_recordset(:levels::jsonb) as level (scope text, record jsonb, sealed text)`,
      { levels: JSON.stringify(levels) },
    );
    await sql("delete from deleted_levels where (last_event_seq >= (select min(seq) from events)) is not true");
  }

  const gone = goneKeys(before.sources, after.sources);
  if (gone.length === 0) return;
  await sql("delete from former_sources where name = any(:gone) or last_event_seq < (select min(seq) from events)", {
    gone,
  });
  await sql("insert into former_sources select unnest(:gone::text[]), (select coalesce(max(seq), 0) from events)", {
    gone,
  });
  const kept = [...after.sources.values()].map(({ id }) => id);
  for (const table of ["source_tallies", "refusals"]) {
    await sql(`delete from ${table} where source_id is not null and source_id <> all(:kept::text[])`, { kept });
  }
}

/** The deleted accounts and pairs, and the entries that went with them. Of a secret, only that there was one is left. */
export function deletedLevels(before: Configuration, after: Configuration): Omit<DeletedLevel, "last_event_seq">[] {
  const gone = scopesOf(before).filter((scope) => !hasScope(after, scope));
  if (gone.length === 0) return [];
  return [...new Set([...gone, ...changedKeys(before.blocks, after.blocks)])].map((scope) => {
    const block = before.blocks.get(scope);
    const targets = block?.targets?.map((target) => ({
      ...target,
      ...Object.fromEntries(IDENTITY_FIELDS.map((field) => [field, Object.keys(target[field] ?? {})[0] && {}])),
      url: target.url && originOf(target.url),
    }));
    const record = (before.accounts.get(scope) ?? pairAt(before, scope)) as DeletedLevel["record"];
    return { scope, record, block: { ...block, ...(targets && { targets }) } };
  });
}

/** `edition` tells `current.ts` that the block needs no upgrade. */
function sealBlock(keyring: Keyring, block: Block, scope: string): string {
  return keyring.seal(JSON.stringify({ ...block, edition: 2 }), scope);
}

/** Writes the rows that differ. The first column is the key. */
export async function storeTable<Key extends string, Value>(
  sql: Sql,
  table: string,
  columnNames: string,
  before: ReadonlyMap<Key, Value>,
  after: ReadonlyMap<Key, Value>,
  rowOf = (value: Value, _key: Key): unknown => value,
): Promise<void> {
  const columns = columnNames.split(" ");
  const gone = goneKeys(before, after);
  if (gone.length > 0) await sql(`delete from ${table} where ${columns[0]} = any(:gone)`, { gone });
  const rows = [...after]
    .filter(([key, value]) => !isDeepStrictEqual(before.get(key), value))
    .map(([key, value]) => Object.assign({ [columns[0] as string]: key }, rowOf(value, key)));
  if (rows.length === 0) return;
  await sql(
    `insert into ${table} (${columns}) select ${columns} from jsonb_populate_recordset(null::${table}, :rows::jsonb)
     on conflict (${columns[0]}) do update set ${columns.map((column) => `${column} = excluded.${column}`)}`,
    { rows: JSON.stringify(rows) },
  );
}
