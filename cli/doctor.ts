import type pg from "pg";
import { formatBytes, plural } from "@/lib/base/counts";
import { withClient } from "@/lib/base/db/connection";
import { openDatabase } from "@/lib/base/db/database";
import { readDisk } from "@/lib/base/disk";
import { createKeyring, type Keyring } from "@/lib/base/keyring";
import type { Settings } from "@/lib/base/settings";
import { lanesOf } from "@/lib/config/lanes";
import type { Status } from "@/lib/health/status/schemas";
import { keyOfDatabase } from "@/lib/install/key-file";
import { appliedMigrations, checkPooler, checkServer, pendingMigrations } from "@/lib/install/migrate";
import { withDatabase } from "@/lib/install/postgres/start";
import { loadConfiguration } from "@/lib/routing/current";
import { missingSecrets } from "@/lib/transport/secrets";
import { api } from "./api";
import { loadSettings } from "./environment";
import { reasonOf } from "./failure";

interface Check {
  name: "settings" | "disk" | "database" | "key" | "server" | "workers" | "secrets" | "config";
  ok: boolean;
  finding: string;
  /** How to mend it. */
  fix?: string;
}

/** With TIERHOOK_URL, only what that server can say of itself. */
export async function examine(): Promise<Check[]> {
  let settings: Settings;
  try {
    settings = loadSettings();
  } catch (error) {
    const lines = reasonOf(error).split("\n");
    return lines.map((line) => failed("settings", line, "Correct it in the environment or in .env."));
  }
  const local = settings.TIERHOOK_URL ? [] : [...(await examineDisk(settings)), ...(await examineDatabase(settings))];
  const served = await api.call("GET /api/status").then(examineStatus, (error) => {
    const fix = "Start `tierhook serve` with the same settings. If it runs, check TIERHOOK_URL and TIERHOOK_TOKEN.";
    return [{ ...refused("server", reasonOf(error), fix), fix }];
  });
  // The workers' own environment is what counts. With no worker, this one's is the best guess.
  const secrets = served.some(isOfSecrets) ? [] : local.filter(isOfSecrets);
  return [passed("settings", "All are valid."), ...local.filter((check) => !isOfSecrets(check)), ...served, ...secrets];
}

const isOfSecrets = ({ name }: Check): boolean => name === "secrets";

async function examineStatus(status: Status): Promise<Check[]> {
  const answers = `Tierhook ${status.version} answers at ${await api.url()}, and reaches its database.`;
  const checks = [passed("server", answers), ...examineWorkers(status)];
  for (const { kind, message, next_step } of status.attention) {
    if (kind === "config_file") checks.push(failed("config", message, next_step));
    if (kind === "backup_failed") checks.push(failed("disk", message, next_step));
  }
  return checks;
}

async function examineDisk({ DATABASE_URL, TIERHOOK_DATA_DIR }: Settings): Promise<Check[]> {
  const disk = !DATABASE_URL && (await readDisk(TIERHOOK_DATA_DIR));
  if (!disk) return [];
  const finding = `${formatBytes(disk.free)} are free for ${TIERHOOK_DATA_DIR}.`;
  if (disk.free >= disk.low) return [passed("disk", finding)];
  return [failed("disk", finding, "Free some space, or lower TIERHOOK_RETENTION_DAYS. A full disk stops ingest.")];
}

function examineWorkers({ workers, version }: Status): Check[] {
  if (workers.length === 0) {
    return [failed("workers", "None is running, so nothing is sent.", "Start `tierhook worker` or `tierhook serve`.")];
  }
  const outdated = workers
    .filter((worker) => worker.version !== version)
    .map(({ host, version: own }) => failed("workers", `The one on ${host} runs ${own}.`, `Restart it on ${version}.`));
  const missing = workers.flatMap(({ host, missing_secrets }) =>
    missing_secrets.map(({ source, target_key }) => unreadable(`The worker on ${host}`, source, target_key)),
  );
  return [
    ...orElse(outdated, passed("workers", `${plural(workers.length, "is", "are")} running.`)),
    ...orElse(missing, ALL_READABLE),
  ];
}

const ALL_READABLE = passed("secrets", "Every variable and key file that a target names can be read.");

function unreadable(reader: string, source: string, targetKey: string): Check {
  const fix = source.includes("/")
    ? `Put the key at ${source}, where the worker's user can read it.`
    : `Set ${source} in the worker's environment or its .env file, and restart it.`;
  return failed("secrets", `${reader} cannot read ${source}, which ${targetKey} needs.`, fix);
}

/** Looks at the database and the key directly, and changes neither. */
export async function examineDatabase(settings: Settings): Promise<Check[]> {
  try {
    return await withDatabase(settings, (url) => withClient(url, (client) => examineConnected(client, url, settings)));
  } catch (error) {
    const fix = settings.DATABASE_URL
      ? "Check that PostgreSQL runs, and the host, user, password and database in DATABASE_URL."
      : "Start `tierhook serve`, and read what it prints.";
    return [refused("database", reasonOf(error), fix)];
  }
}

async function examineConnected(client: pg.Client, url: string, settings: Settings): Promise<Check[]> {
  await checkPooler(client, url);
  await checkServer(client);
  const pending = await pendingMigrations(await appliedMigrations(client), "This database");
  if (pending.length > 0) {
    const finding = `It lacks ${plural(pending.length, "migration")}.`;
    return [failed("database", finding, "Start `tierhook serve`, which applies them.")];
  }
  const database = await examineServer(client);

  let keyring: Keyring;
  try {
    keyring = createKeyring(await keyOfDatabase(client, settings));
  } catch (error) {
    return [database, refused("key", reasonOf(error), "Run this as the user that runs Tierhook.")];
  }
  const key = passed("key", `The key with the id ${keyring.id} fits the database.`);
  return [database, key, ...(await examineSecrets(url, keyring, settings))];
}

async function examineServer(client: pg.Client): Promise<Check> {
  const { rows } = await client.query(`
    select split_part(current_setting('server_version'), ' ', 1) as version,
           pg_size_pretty(pg_database_size(current_database())) as size,
           array(select name from pg_settings where name in ('fsync', 'autovacuum') and setting = 'off') as off`);
  const { version, size, off } = rows[0];
  if (off.length === 0)
    return passed("database", `PostgreSQL ${version} holds ${size}, and its tables are up to date.`);
  const why = "Without fsync a power cut loses events, and without autovacuum the queue slows down.";
  return failed("database", `PostgreSQL runs without ${off.join(" and ")}.`, `Change that in postgresql.conf. ${why}`);
}

async function examineSecrets(url: string, keyring: Keyring, settings: Settings): Promise<Check[]> {
  const db = openDatabase(url);
  const configuration = await loadConfiguration(db, keyring).finally(() => db.close());
  const missing: Check[] = [];
  for (const [target_key, { uses }] of lanesOf(configuration)) {
    const sources = await Promise.all(uses.map(({ target }) => missingSecrets(target, settings)));
    for (const source of new Set(sources.flat())) missing.push(unreadable("This shell", source, target_key));
  }
  return orElse(missing, ALL_READABLE);
}

const orElse = (failures: Check[], allIsWell: Check): Check[] => (failures.length > 0 ? failures : [allIsWell]);

function passed(name: Check["name"], finding: string): Check {
  return { name, ok: true, finding };
}

function failed(name: Check["name"], finding: string, fix: string): Check {
  return { name, ok: false, finding, fix };
}

/** A refusal says what is wrong in its first sentence, and may go on to say what to do. */
function refused(name: Check["name"], reason: string, otherwise: string): Check {
  const [finding = reason, ...advice] = reason.split(/(?<=\.) (?=[A-Z])/);
  return failed(name, finding.replaceAll("\n", " "), advice.join(" ") || otherwise);
}
