import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline, promises, Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { createGunzip, createGzip } from "node:zlib";
import pg from "pg";
import copyStreams from "pg-copy-streams";
import { extract, pack } from "tar-stream";
import { z } from "zod";
import { formatBytes } from "@/lib/base/counts";
import { SCHEMA, withClient } from "@/lib/base/db/connection";
import { jsonIn } from "@/lib/base/encoding";
import { TierhookError } from "@/lib/base/errors";
import { exists, writeDurably } from "@/lib/base/files";
import type { Settings } from "@/lib/base/settings";
import { VERSION } from "@/lib/base/version";
import { keyOfDatabase } from "../key-file";
import { appliedMigrations, pendingMigrations } from "../migrate";

/*
 * A backup is a .tar.gz: the manifest, the key, then each table's rows as COPY writes them. A tar entry states its
 * size first, so a table is cut into parts that fit in memory.
 */

const MANIFEST = "manifest.json";
const KEY = "secret.key";
export const PART_BYTES = 4 * 1024 * 1024;

const manifestSchema = z.object({
  tierhook: z.string(),
  created_at: z.string(),
  migrations: z.array(z.string()),
  tables: z.array(z.object({ name: z.string(), columns: z.array(z.string()) })),
  sequences: z.array(z.object({ name: z.string(), value: z.number() })),
});
type Manifest = z.output<typeof manifestSchema>;

interface ArchiveEntry {
  name: string;
  content: Buffer;
}

/** Rows per table. */
export type RowCounts = Record<string, number>;

/** Is told in words how far the work has come. Whatever it throws ends a backup, and leaves no file. */
export type OnProgress = (doing: string) => unknown;

/** Writes one moment of the database, and its key, to `file`. Tierhook may be running meanwhile. */
export async function writeBackup(
  settings: Settings,
  url: string,
  file: string,
  onProgress: OnProgress,
): Promise<RowCounts> {
  await checkDestination(file);
  return withClient(url, async (client) => {
    await prepareForCopy(client);
    await client.query("begin isolation level repeatable read read only");
    const manifest = await describe(client);
    const key = await keyOfDatabase(client, settings);
    const counts: RowCounts = {};

    async function* entries(key: Buffer): AsyncGenerator<ArchiveEntry> {
      yield { name: MANIFEST, content: Buffer.from(JSON.stringify(manifest, null, 2)) };
      yield { name: KEY, content: Buffer.from(`${key.toString("base64")}\n`) };
      let bytes = 0;
      for (const table of manifest.tables) {
        const rows = client.query(copyStreams.to(copyStatement(table, "to stdout")));
        let number = 0;
        for await (const content of inParts(rows)) {
          yield { name: `${table.name}/${number++}`, content };
          bytes += content.length;
          await onProgress(`Backing up ${table.name}: ${formatBytes(bytes)} read so far`);
        }
        counts[table.name] = rows.rowCount;
      }
    }

    await writeDurably(file, packArchive(entries(key)));
    return counts;
  });
}

async function checkDestination(file: string): Promise<void> {
  if (!(await exists(dirname(file)))) {
    throw new TierhookError("invalid", `The folder ${dirname(file)} does not exist.`);
  }
  if ((await exists(file)) && !(await stat(file)).isFile()) {
    throw new TierhookError("invalid", `${file} is a folder or a device. Name a file, such as tierhook.tar.gz.`);
  }
}

async function describe(client: pg.Client): Promise<Manifest> {
  const migrations = await appliedMigrations(client);
  if (migrations.length === 0) throw new TierhookError("not_found", "This database holds nothing of Tierhook's.");
  const tables = await client.query(
    `select relname as name, array_agg(attname::text order by attnum) as columns
     from pg_class join pg_attribute on attrelid = pg_class.oid
     where relnamespace = $1::regnamespace and relkind = 'r' and relname <> 'migrations'
       and attnum > 0 and not attisdropped and attgenerated = ''
     group by relname order by relname`,
    [SCHEMA],
  );
  // Sequences stand outside the snapshot. Read after it began, they are past every id in it.
  const sequences = await client.query(
    `select sequencename as name, last_value as value from pg_sequences
     where schemaname = $1 and last_value is not null and sequencename <> 'migrations_id_seq'`,
    [SCHEMA],
  );
  const created_at = new Date().toISOString();
  return { tierhook: VERSION, created_at, migrations, tables: tables.rows, sequences: sequences.rows };
}

/** At least one part, so that an empty table is in the archive too. */
async function* inParts(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let part: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    part.push(chunk);
    size += chunk.length;
    if (size < PART_BYTES) continue;
    yield Buffer.concat(part);
    part = [];
    size = 0;
  }
  yield Buffer.concat(part);
}

function packArchive(entries: AsyncIterable<ArchiveEntry>): Readable {
  const tar = pack();
  async function fill(): Promise<void> {
    for await (const { name, content } of entries) {
      await new Promise<void>((resolve, reject) => {
        tar.entry({ name, mode: 0o600 }, content, (error) => (error ? reject(error) : resolve()));
      });
    }
    tar.finalize();
  }
  fill().catch((error) => tar.destroy(error));
  // An error reaches whoever reads the last stream.
  return pipeline(Readable.from(tar), createGzip({ level: 1 }), () => {});
}

export interface Backup {
  file: string;
  manifest: Manifest;
  key: Buffer;
}

/** Reads the whole file, so that a damaged one, or one from a newer release, is refused before anything is made. */
export async function checkBackup(file: string, onProgress: OnProgress): Promise<Backup> {
  const texts = new Map<string, string>();
  const tables = new Set<string>();
  for await (const { name, content } of readArchive(file, "Checking", onProgress)) {
    if (name === MANIFEST || name === KEY) texts.set(name, content.toString());
    else tables.add(dirname(name));
  }
  const manifest = manifestSchema.safeParse(jsonIn(texts.get(MANIFEST) ?? "")).data;
  const key = texts.get(KEY);
  if (!manifest || !key || !manifest.tables.every(({ name }) => tables.has(name))) throw notABackup(file);
  await pendingMigrations(manifest.migrations, "This backup");
  return { file, manifest, key: Buffer.from(key, "base64") };
}

/** Copies the rows into their tables, which must be empty. */
export async function loadTables(
  client: pg.Client,
  { file, manifest }: Backup,
  report: OnProgress,
): Promise<RowCounts> {
  const entries = readArchive(file, "Restoring", report);
  let next = await entries.next();
  while (!next.done && [MANIFEST, KEY].includes(next.value.name)) next = await entries.next();

  async function* partsOf(table: string): AsyncGenerator<Buffer> {
    while (!next.done && dirname(next.value.name) === table) {
      yield next.value.content;
      next = await entries.next();
    }
  }

  const counts: RowCounts = {};
  for (const table of manifest.tables) {
    const rows = client.query(copyStreams.from(copyStatement(table, "from stdin")));
    await promises.pipeline(partsOf(table.name), rows);
    counts[table.name] = rows.rowCount;
  }
  if (!next.done) throw notABackup(file);
  return counts;
}

async function* readArchive(file: string, doing: string, onProgress: OnProgress): AsyncGenerator<ArchiveEntry> {
  const { size } = await stat(file);
  const source = createReadStream(file);
  const tar = extract();
  pipeline(source, createGunzip(), tar, () => {});
  try {
    for await (const entry of tar) {
      yield { name: entry.header.name, content: await buffer(entry) };
      onProgress(`${doing}: ${formatBytes(source.bytesRead)} of ${formatBytes(size)}`);
    }
  } catch (error) {
    throw (error as NodeJS.ErrnoException).syscall ? error : notABackup(file);
  }
}

function notABackup(file: string): TierhookError {
  return new TierhookError("invalid", `${file} is cut short, damaged or not a Tierhook backup. Nothing was restored.`);
}

export function qualified(name: string): string {
  return `${SCHEMA}.${pg.escapeIdentifier(name)}`;
}

function copyStatement({ name, columns }: Manifest["tables"][number], way: "to stdout" | "from stdin"): string {
  return `copy ${qualified(name)} (${columns.map(pg.escapeIdentifier).join(", ")}) ${way}`;
}

/** Whatever the server's own settings: text that any other server reads alike, and no time limit on a large table. */
export async function prepareForCopy(client: pg.Client): Promise<void> {
  await client.query(`
    set datestyle = iso; set intervalstyle = postgres; set extra_float_digits = 3;
    set statement_timeout = 0; set idle_in_transaction_session_timeout = 0; set synchronous_commit = on`);
}
