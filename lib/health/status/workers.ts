import type { Sql } from "@/lib/base/db/sql";
import type { LiveWorker } from "./schemas";

type WorkerRow = Omit<LiveWorker, "started_at" | "seen_at"> & { started_at: Date; seen_at: Date };

export async function liveWorkers(sql: Sql): Promise<LiveWorker[]> {
  const rows = await sql<WorkerRow>(
    `select id, host, pid, version, started_at, seen_at, missing_secrets,
            (select count(*) from lanes where worker_id = workers.id) as lanes
     from workers where lease_until > now() order by started_at`,
  );
  return rows.map((row) => ({ ...row, started_at: row.started_at.toISOString(), seen_at: row.seen_at.toISOString() }));
}

/** By target key, the variables and key files that some worker cannot read. */
export function missingSecretsOf(workers: LiveWorker[]): Map<string, string[]> {
  const missing = new Map<string, string[]>();
  for (const { target_key, source } of workers.flatMap(({ missing_secrets }) => missing_secrets)) {
    missing.set(target_key, [...new Set(missing.get(target_key)).add(source)]);
  }
  return missing;
}
