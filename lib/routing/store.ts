import type { Sql } from "@/lib/base/db/sql";
import type { Keyring } from "@/lib/base/keyring";
import { originOf } from "@/lib/base/url";
import { type Configuration, type DeletedLevel, hasScope, pairAt, scopesOf } from "@/lib/config/configuration";
import { changedKeys } from "@/lib/config/edits";
import type { Block } from "@/lib/config/fields";
import { IDENTITY_FIELDS } from "@/lib/config/route-stored";

/** Writes what differs between two versions of the accounts, pairs and event types. */
export async function storeRecords(sql: Sql, before: Configuration, after: Configuration): Promise<void> {
  const accountColumns = ["scope", "provider", "email", "discovered"];
  await storeTable(sql, "accounts", accountColumns, before.accounts, after.accounts, (account, scope) => ({
    ...account,
    scope,
  }));
  const pairColumns = "uid label provider account_id local_path remote_folder_id discovered seen_under".split(" ");
  await storeTable(sql, "pairs", pairColumns, before.pairs, after.pairs, (pair) => pair);
  const typeColumns = ["type", "description", "discovered"];
  await storeTable(sql, "event_types", typeColumns, before.eventTypes, after.eventTypes, (type) => type);
}

/** Writes the blocks that differ, each sealed whole under its scope. */
export async function storeBlocks(
  sql: Sql,
  keyring: Keyring,
  before: Configuration,
  after: Configuration,
): Promise<void> {
  await storeTable(sql, "blocks", ["scope", "sealed"], before.blocks, after.blocks, (block, scope) => ({
    scope,
    sealed: sealBlock(keyring, block, scope),
  }));
  const [was, is] = [new Map(before.managed.entries()), new Map(after.managed.entries())];
  await storeTable(sql, "managed_scopes", ["scope"], was, is, (scope) => ({ scope }));
}

/** Writes the sources that differ. It comes after the version is raised, so that no later event has a former name. */
export async function storeSources(
  sql: Sql,
  keyring: Keyring,
  before: Configuration,
  after: Configuration,
): Promise<void> {
  await storeTable(sql, "sources", ["name", "sealed"], before.sources, after.sources, (source, name) => ({
    name,
    sealed: keyring.seal(JSON.stringify(source), `source ${name}`),
  }));
  const gone = [...before.sources.keys()].filter((name) => !after.sources.has(name));
  if (gone.length === 0) return;
  await sql("delete from former_sources where name = any($1) or last_event_seq < (select min(seq) from events)", [
    gone,
  ]);
  await sql("insert into former_sources select unnest($1::text[]), (select coalesce(max(seq), 0) from events)", [gone]);
  const kept = [...after.sources.values()].map(({ id }) => id);
  for (const table of ["source_tallies", "refusals"]) {
    await sql(`delete from ${table} where source_id is not null and source_id <> all($1::text[])`, [kept]);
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

/** Keeps the deleted levels for as long as their events are kept. */
export async function storeDeleted(
  sql: Sql,
  keyring: Keyring,
  before: Configuration,
  after: Configuration,
): Promise<void> {
  const rows = deletedLevels(before, after).map(({ block, ...level }) => ({
    ...level,
    sealed: sealBlock(keyring, block, level.scope),
  }));
  if (rows.length === 0) return;
  await sql(
    `insert into deleted_levels (scope, record, sealed, last_event_seq)
     select *, (select coalesce(max(seq), 0) from events)
     from jsonb_to_recordset($1::jsonb) as level (scope text, record jsonb, sealed text)`,
    [JSON.stringify(rows)],
  );
  await sql("delete from deleted_levels where (last_event_seq >= (select min(seq) from events)) is not true");
}

/** Writes the deleted levels whose blocks a rename has changed. */
export async function storeRenamedLevels(
  sql: Sql,
  keyring: Keyring,
  before: Configuration,
  after: Configuration,
): Promise<void> {
  for (const [index, { id, scope, block }] of after.deleted.entries()) {
    if (block === before.deleted[index]?.block) continue;
    await sql("update deleted_levels set sealed = $2 where id = $1", [id, sealBlock(keyring, block, scope)]);
  }
}

/** `edition` tells `load.ts` that the block needs no upgrade. */
function sealBlock(keyring: Keyring, block: Block, scope: string): string {
  return keyring.seal(JSON.stringify({ ...block, edition: 2 }), scope);
}

/** The first column is the key. An edit shares the values it leaves alone, so identity tells what changed. */
async function storeTable<Key extends string, Value>(
  sql: Sql,
  table: string,
  columns: string[],
  before: ReadonlyMap<Key, Value>,
  after: ReadonlyMap<Key, Value>,
  rowOf: (value: Value, key: Key) => object,
): Promise<void> {
  const gone = [...before.keys()].filter((key) => !after.has(key));
  if (gone.length > 0) await sql(`delete from ${table} where ${columns[0]} = any($1::text[])`, [gone]);
  const rows = [...after].filter(([key, value]) => before.get(key) !== value).map(([key, value]) => rowOf(value, key));
  if (rows.length === 0) return;
  await sql(
    `insert into ${table} (${columns}) select ${columns} from jsonb_populate_recordset(null::${table}, $1::jsonb)
     on conflict (${columns[0]}) do update set ${columns.map((column) => `${column} = excluded.${column}`)}`,
    [JSON.stringify(rows)],
  );
}
