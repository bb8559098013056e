import { randomBytes, randomInt } from "node:crypto";
import { rmSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SCHEMA, withClient } from "@/lib/base/db/connection";
import { readSettings, SETTING_NAMES, type Settings } from "@/lib/base/settings";
import { clusterUrl } from "@/lib/install/postgres/start";
import { Api } from "../api";
import { postEvents } from "../event-file";
import { say } from "../output";
import { serve } from "../processes/serve";
import { storm, syncRun } from "./events";
import { backfill } from "./history";
import { demoConfiguration } from "./household";
import { startReceivers } from "./receivers";
import { acknowledgePrinter, hearSenders } from "./senders";

/** The demo takes no other setting, so that it can never touch a real installation. */
const KEPT = /^(PORT|TIERHOOK_(HOST|PG_BIN|LOG_LEVEL|ADMIN_\w+))$/;

export async function runDemo(dev: boolean): Promise<void> {
  const dataDir = await mkdtemp(join(tmpdir(), "tierhook-demo-"));
  process.on("exit", () => rmSync(dataDir, { recursive: true, force: true, maxRetries: 5 }));
  for (const name of SETTING_NAMES) if (!KEPT.test(name)) delete process.env[name];
  process.env.TIERHOOK_DATA_DIR = dataDir;
  process.env.TIERHOOK_ADMIN_EMAIL ||= "demo@example.com";
  process.env.TIERHOOK_ADMIN_PASSWORD ||= randomBytes(6).toString("hex");
  process.env.TIERHOOK_LOG_LEVEL ||= "error";
  const settings = readSettings(process.env);

  await serve(settings, dev, async () => {
    // Not the commands' own, which would read `.env` and might find a real installation there.
    const api = new Api(() => settings);
    const body = demoConfiguration(await startReceivers());
    await api.call("PUT /api/config", { body, bodyType: "application/toml" });
    await withClient(await clusterUrl(dataDir), async (client) => {
      await client.query(`set search_path = ${SCHEMA}`);
      await backfill(api, client);
      await hearSenders(api, client);
    });
    await postEvents(api, JSON.stringify(storm(Date.now())));
    await sendBadEvent(api, settings);
    // A visitor may have closed it first.
    acknowledgePrinter(api).catch(() => {});
    void keepSyncing(api);
    say(
      "This is a demo. Its data is thrown away when you stop it with Ctrl-C. Sign in with:",
      `  Email     ${settings.TIERHOOK_ADMIN_EMAIL}`,
      `  Password  ${settings.TIERHOOK_ADMIN_PASSWORD}`,
      `To try the commands on it: export TIERHOOK_DATA_DIR=${dataDir}`,
    );
  });
}

/** A home-made script that gets the time wrong, so that the Events page has a refusal to show. */
async function sendBadEvent(admin: Api, settings: Settings): Promise<void> {
  const { token } = await admin.call("POST /api/tokens", { body: { name: "backup-script", role: "ingest" } });
  const script = new Api(() => ({ ...settings, TIERHOOK_TOKEN: token }));
  await postEvents(script, JSON.stringify({ event: "backup.finished", occurred_at: "last night" })).catch(() => {});
}

async function keepSyncing(api: Api): Promise<never> {
  for (;;) {
    // A sync that comes while the web process restarts is simply left out.
    await postEvents(api, JSON.stringify(syncRun(Date.now()))).catch(() => {});
    await sleep(randomInt(4000, 16_000));
  }
}
