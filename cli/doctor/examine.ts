import { formatBytes, plural } from "@/lib/base/counts";
import { readDisk } from "@/lib/base/disk";
import type { Settings } from "@/lib/base/settings";
import type { Status } from "@/lib/health/status/schemas";
import { api } from "../api";
import { loadSettings } from "../environment";
import { reasonOf } from "../failure";
import { type Check, failed, passed, refused } from "./check";
import { examineDatabase, type MissingSecret } from "./database";

/** With TIERHOOK_URL, only what that server can say of itself. */
export async function examine(): Promise<Check[]> {
  let settings: Settings;
  try {
    settings = loadSettings();
  } catch (error) {
    const lines = reasonOf(error).split("\n");
    return lines.map((line) => failed("settings", line, "Correct it in the environment or in .env."));
  }
  const checks = [passed("settings", "All are valid.")];
  const local = settings.TIERHOOK_URL ? undefined : await examineDatabase(settings);
  if (local) checks.push(...(await examineDisk(settings)), ...local.checks);

  let status: Status | undefined;
  try {
    status = await api.call("GET /api/status");
    checks.push(passed("server", `Tierhook ${status.version} answers at ${api.url()}, and reaches its database.`));
    checks.push(...examineWorkers(status));
    for (const { kind, message, next_step } of status.attention) {
      if (kind === "config_file") checks.push(failed("config", message, next_step));
      if (kind === "backup_failed") checks.push(failed("disk", message, next_step));
    }
  } catch (error) {
    const fix = "Start `tierhook serve` with the same settings. If it runs, check TIERHOOK_URL and TIERHOOK_TOKEN.";
    checks.push(failed("server", refused("server", reasonOf(error), fix).finding, fix));
  }

  // The workers' own environment is what counts. With no worker, this one's is the best guess.
  if (status?.workers.length) {
    const missing = status.workers.flatMap(({ host, missing_secrets }) =>
      missing_secrets.map((secret) => ({ ...secret, reader: `The worker on ${host}` })),
    );
    checks.push(...examineSecrets(missing));
  } else if (local?.missing) {
    checks.push(...examineSecrets(local.missing.map((secret) => ({ ...secret, reader: "This shell" }))));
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
  return outdated.length > 0 ? outdated : [passed("workers", `${plural(workers.length, "is", "are")} running.`)];
}

function examineSecrets(missing: (MissingSecret & { reader: string })[]): Check[] {
  if (missing.length === 0) return [passed("secrets", "Every variable and key file that a target names can be read.")];
  return missing.map(({ reader, source, target_key }) =>
    failed(
      "secrets",
      `${reader} cannot read ${source}, which ${target_key} needs.`,
      source.includes("/")
        ? `Put the key at ${source}, where the worker's user can read it.`
        : `Set ${source} in the worker's environment or its .env file, and restart it.`,
    ),
  );
}
