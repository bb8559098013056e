import { randomUUID } from "node:crypto";
import { open, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";

/** Writes a file that only its owner can read. Even across a power cut it is whole or not there. */
export async function writeDurably(path: string, content: Parameters<typeof writeFile>[1]): Promise<void> {
  const draft = `${path}.${randomUUID().slice(0, 8)}.partial`;
  try {
    await writeFile(draft, content, { mode: 0o600, flag: "wx" });
    await flush(draft);
    await renameDurably(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

export async function renameDurably(from: string, to: string): Promise<void> {
  await rename(from, to);
  await flush(dirname(to));
}

async function flush(path: string): Promise<void> {
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}
