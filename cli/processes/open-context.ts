import { setTimeout as sleep } from "node:timers/promises";
import { type Context, createContext } from "@/lib/base/context";
import { isDatabaseUnavailable } from "@/lib/base/db/unavailable";
import { withClient } from "@/lib/base/db/with-client";
import { createKeyring } from "@/lib/base/keyring";
import type { Logger } from "@/lib/base/log";
import type { Settings } from "@/lib/base/settings";
import { unlockDatabase } from "@/lib/install/key-file";
import { migrate } from "@/lib/install/migrate";
import { clusterUrl } from "@/lib/install/postgres/start";
import { reasonOf } from "../failure";

const RETRY_MS = 1000;
const TRIES_PER_WARNING = 30;

/** Migrates the database and checks the key against it. */
export async function openContext(settings: Settings, log: Logger): Promise<Context> {
  const url = settings.DATABASE_URL ?? (await clusterUrl(settings.TIERHOOK_DATA_DIR));
  await migrate(url);
  const key = await withClient(url, (client) => unlockDatabase(client, settings));
  return createContext(settings, url, createKeyring(key), log);
}

/** Repeats a step of the start for as long as the database is away. */
export async function waitingForDatabase<Result>(log: Logger, step: () => Promise<Result>): Promise<Result> {
  for (let tries = 0; ; tries++) {
    try {
      return await step();
    } catch (error) {
      if (!isDatabaseUnavailable(error)) throw error;
      if (tries % TRIES_PER_WARNING === 0) log.warn(`waiting for the database (${reasonOf(error)})`);
      await sleep(RETRY_MS);
    }
  }
}
