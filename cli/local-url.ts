import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { makeDataDir } from "@/lib/cluster/data-dir";
import type { Settings } from "@/lib/settings";
import { writeDurably } from "@/lib/write-durably";

const urlFile = (settings: Settings): string => join(settings.TIERHOOK_DATA_DIR, "url");

/** Leaves word of where the web process listens, so that commands on this machine need no settings. */
export async function publishUrl(settings: Settings, url: string): Promise<void> {
  await makeDataDir(settings.TIERHOOK_DATA_DIR);
  await writeDurably(urlFile(settings), url);
}

export function localUrl(settings: Settings): Promise<string> {
  return readFile(urlFile(settings), "utf8").catch(() => `http://127.0.0.1:${settings.PORT}`);
}
