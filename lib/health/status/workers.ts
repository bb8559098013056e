import { z } from "zod";
import { type Sql, withIsoTimes } from "@/lib/base/db/sql";
import { line } from "@/lib/base/text";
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

export const variableNamesSchema = z.strictObject({ names: z.array(line(256)).max(20) });

export const variableCheckSchema = z
  .object({ missing: z.array(z.object({ name: z.string(), hosts: z.array(z.string()) })) })
  .meta({
    id: "VariableCheck",
    description: "The variables that a running worker lacks, and where those workers run.",
  });
export type VariableCheck = z.output<typeof variableCheckSchema>;

/** A worker that has not yet said which variables it has is taken to have them all. */
const LACKING = `
  select name, array_agg(distinct host) as hosts from unnest(:names::text[]) as name, workers
  where lease_until > now() and not variables ? name group by name order by name`;

export async function checkVariables(sql: Sql, names: string[]): Promise<VariableCheck> {
  return { missing: await sql(LACKING, { names }) };
}
