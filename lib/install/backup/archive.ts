import { createReadStream } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { createGunzip, createGzip } from "node:zlib";
import pg from "pg";
import { extract, pack } from "tar-stream";
import { z } from "zod";
import { SCHEMA } from "@/lib/base/db/pool";
import { TierhookError } from "@/lib/base/errors";

/*
 * A backup is a .tar.gz: the manifest, the key, then each table's rows as COPY writes them. A tar entry states its
 * size first, so a table is cut into parts that fit in memory.
 */

export const MANIFEST = "manifest.json";
export const KEY = "secret.key";
export const PART_BYTES = 4 * 1024 * 1024;

export const manifestSchema = z.object({
  tierhook: z.string(),
  created_at: z.string(),
  migrations: z.array(z.string()),
  tables: z.array(z.object({ name: z.string(), columns: z.array(z.string()) })),
  sequences: z.array(z.object({ name: z.string(), value: z.number() })),
});
export type Manifest = z.output<typeof manifestSchema>;

export interface ArchiveEntry {
  name: string;
  content: Buffer;
}

/** Rows per table. */
export type RowCounts = Record<string, number>;

export function packArchive(entries: AsyncIterable<ArchiveEntry>): Readable {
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

/** `onRead` is told how many of the file's bytes have been read. */
export async function* readArchive(file: string, onRead: (bytes: number) => void): AsyncGenerator<ArchiveEntry> {
  const source = createReadStream(file);
  const tar = extract();
  pipeline(source, createGunzip(), tar, () => {});
  try {
    for await (const entry of tar) {
      yield { name: entry.header.name, content: await buffer(entry) };
      onRead(source.bytesRead);
    }
  } catch (error) {
    throw (error as NodeJS.ErrnoException).syscall ? error : notABackup(file);
  }
}

export function notABackup(file: string): TierhookError {
  return new TierhookError("invalid", `${file} is cut short, damaged or not a Tierhook backup. Nothing was restored.`);
}

export function qualified(name: string): string {
  return `${SCHEMA}.${pg.escapeIdentifier(name)}`;
}

export function copyStatement({ name, columns }: Manifest["tables"][number], way: "to stdout" | "from stdin"): string {
  return `copy ${qualified(name)} (${columns.map(pg.escapeIdentifier).join(", ")}) ${way}`;
}

/** Whatever the server's own settings: text that any other server reads alike, and no time limit on a large table. */
export async function prepareForCopy(client: pg.Client): Promise<void> {
  await client.query(`
    set datestyle = iso; set intervalstyle = postgres; set extra_float_digits = 3;
    set statement_timeout = 0; set idle_in_transaction_session_timeout = 0; set synchronous_commit = on`);
}
