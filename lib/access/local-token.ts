import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "@/lib/base/context";
import { scrubFromLogs } from "@/lib/base/log";
import { writeDurably } from "@/lib/base/write-durably";
import { admitToken, generateToken } from "./token-lookup";

const FILE = "cli-token.json";

interface LocalToken {
  url: string;
  token: string;
}

/** Lets in whoever can read the data directory, as an admin, until this web process ends. */
export async function issueLocalToken(ctx: Context, url: string): Promise<void> {
  const token = generateToken();
  scrubFromLogs([token]);
  admitToken(ctx, token, "local CLI");
  const dataDir = ctx.settings.TIERHOOK_DATA_DIR;
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  await writeDurably(join(dataDir, FILE), JSON.stringify({ url, token } satisfies LocalToken));
}

/** Null when no server has run on this data directory. */
export async function readLocalToken(dataDir: string): Promise<LocalToken | null> {
  try {
    return JSON.parse(await readFile(join(dataDir, FILE), "utf8"));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return null;
    throw error;
  }
}
