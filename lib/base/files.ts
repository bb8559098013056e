import { randomUUID } from "node:crypto";
import { lchown, open, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";

/** Rejects when the disk cannot say. */
export async function exists(path: string): Promise<boolean> {
  return stat(path).then(
    () => true,
    (error) => (["ENOENT", "ENOTDIR"].includes(error.code) ? false : Promise.reject(error)),
  );
}

/** Undefined when there is no such file. */
export function readIfThere(path: string): Promise<string | undefined> {
  return readFile(path, "utf8").catch((error) => (error.code === "ENOENT" ? undefined : Promise.reject(error)));
}

/** What root makes for an installation must stay usable by the user who runs it, and who has its data directory. */
export async function giveToOwnerOf(dataDir: string, path: string): Promise<void> {
  if (process.getuid?.() !== 0) return;
  await stat(dataDir)
    .then(({ uid, gid }) => lchown(path, uid, gid))
    // Some shares and file systems let nobody change an owner.
    .catch(() => {});
}

/**
 * Writes a file that only its owner can read. Even across a power cut it is whole or not there.
 * With `dataDir`, that owner is the data directory's.
 */
export async function writeDurably(
  path: string,
  content: Parameters<typeof writeFile>[1],
  dataDir?: string,
): Promise<void> {
  const draft = `${path}.${randomUUID().slice(0, 8)}.partial`;
  try {
    await writeFile(draft, content, { mode: 0o600, flag: "wx", flush: true });
    if (dataDir) await giveToOwnerOf(dataDir, draft);
    await renameDurably(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

export async function renameDurably(from: string, to: string): Promise<void> {
  await rename(from, to);
  const folder = await open(dirname(to));
  await folder.sync().finally(() => folder.close());
}
