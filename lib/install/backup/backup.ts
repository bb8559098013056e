import { stat } from "node:fs/promises";
import { dirname } from "node:path";
import type pg from "pg";
import copyStreams from "pg-copy-streams";
import { withClient } from "@/lib/base/db/connection";
import { SCHEMA } from "@/lib/base/db/pool";
import { TierhookError } from "@/lib/base/errors";
import { exists, writeDurably } from "@/lib/base/files";
import type { Settings } from "@/lib/base/settings";
import { VERSION } from "@/lib/base/version";
import { keyOfDatabase } from "../key-file";
import { appliedMigrations } from "../migrate";
import {
  type ArchiveEntry,
  copyStatement,
  KEY,
  MANIFEST,
  type Manifest,
  PART_BYTES,
  packArchive,
  prepareForCopy,
  type RowCounts,
} from "./archive";

/** Whatever it throws ends the backup, and leaves no file. */
type OnProgress = (table: string, bytes: number) => void | Promise<void>;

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
          await onProgress(table.name, bytes);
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
  let held: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    held.push(chunk);
    size += chunk.length;
    if (size < PART_BYTES) continue;
    yield Buffer.concat(held);
    held = [];
    size = 0;
  }
  yield Buffer.concat(held);
}
