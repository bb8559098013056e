import { type Sql, withIsoTimes } from "@/lib/base/db/sql";
import type { LiveWorker } from "./schemas";

/** One that was seen in the future has not run since the clock was set back. */
export function liveWorkers(sql: Sql): Promise<LiveWorker[]> {
  return withIsoTimes(sql)(
    `select id, host, pid, version, started_at, seen_at, missing_secrets,
            (select count(*) from lanes where worker_id = workers.id) as lanes
     from workers where lease_until > now() and seen_at < now() + interval '5 seconds' order by started_at`,
  );
}

/** By target key, the variables and key files that some worker cannot read. */
export function missingSecretsOf(workers: LiveWorker[]): Map<string, string[]> {
  const missing = new Map<string, string[]>();
  for (const { target_key, source } of workers.flatMap(({ missing_secrets }) => missing_secrets)) {
    missing.set(target_key, [...new Set(missing.get(target_key)).add(source)]);
  }
  return missing;
}
