// Every command reads this file, so it imports nothing that is slow to load.
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { readIfThere, writeDurably } from "@/lib/base/files";

const FILE = "cli-token.json";

export interface LocalToken {
  url: string;
  token: string;
}

export async function writeLocalToken(dataDir: string, local: LocalToken): Promise<void> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  await writeDurably(join(dataDir, FILE), JSON.stringify(local), dataDir);
}

/** Null when no server has run on this data directory. */
export async function readLocalToken(dataDir: string): Promise<LocalToken | null> {
  return JSON.parse((await readIfThere(join(dataDir, FILE))) ?? "null");
}
