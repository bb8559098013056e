// The workers that are alive, and the variables and key files that they cannot read.
import { z } from "zod";
import { type Sql, withIsoTimes } from "@/lib/base/db/sql";
import { line } from "@/lib/base/text";
import type { Lacks } from "@/lib/config/holds";
import { variablesOf } from "@/lib/transport/secrets";

export const workerSchema = z
  .object({
    id: z.string(),
    host: z.string(),
    pid: z.int(),
    version: z.string(),
    started_at: z.iso.datetime(),
    seen_at: z.iso.datetime(),
    lanes: z.int().describe("How many lanes it holds."),
    missing_secrets: z
      .array(z.object({ target_key: z.string(), source: z.string() }))
      .describe("Variables and key files that it cannot read."),
  })
  .meta({ id: "Worker" });

export interface LiveWorker extends z.output<typeof workerSchema> {
  /** The names of its variables, which are not for viewers. Null until it has said. */
  variables: string[] | null;
}

/** One that was seen in the future has not run since the clock was set back. */
const LIVE = `
  select *, (select count(*) from lanes where worker_id = workers.id) as lanes
  from workers where lease_until > now() and seen_at < now() + interval '5 seconds' order by started_at`;

export function liveWorkers(sql: Sql): Promise<LiveWorker[]> {
  return withIsoTimes(sql)(LIVE);
}

/** What some worker cannot read for a saved target. */
export function missingSecretsOf(workers: LiveWorker[], key: string): string[] {
  const missing = workers.flatMap(({ missing_secrets }) => missing_secrets.filter((one) => one.target_key === key));
  return [...new Set(missing.map(({ source }) => source))];
}

/** A worker that has not yet said which variables it has is taken to have them all. */
function hostsWithout(workers: LiveWorker[], variable: string): string[] {
  const lacking = workers.filter(({ variables }) => variables && !variables.includes(variable));
  return [...new Set(lacking.map(({ host }) => host))].sort();
}

/** Tells which of a target's variables and key files some running worker lacks, also for a target not yet saved. */
export async function readLacks(sql: Sql): Promise<Lacks> {
  const workers = await liveWorkers(sql);
  const unreadable = new Set(workers.flatMap(({ missing_secrets }) => missing_secrets.map(({ source }) => source)));
  const isUnset = (name: string): boolean => hostsWithout(workers, name).length > 0;
  return (target) => {
    const variables = variablesOf(target).map(({ name }) => name);
    const needed = new Set<string>([...variables, Reflect.get(target.auth, "key_file")]);
    return [...needed].filter((source) => unreadable.has(source) || (variables.includes(source) && isUnset(source)));
  };
}

export const variableNamesSchema = z.strictObject({ names: z.array(line(256)).max(20) });

export const variableCheckSchema = z
  .object({ missing: z.array(z.object({ name: z.string(), hosts: z.array(z.string()) })) })
  .meta({
    id: "VariableCheck",
    description: "The variables that a running worker lacks, and where those workers run.",
  });

export async function checkVariables(sql: Sql, names: string[]): Promise<z.output<typeof variableCheckSchema>> {
  const workers = await liveWorkers(sql);
  const all = [...new Set(names)].sort().map((name) => ({ name, hosts: hostsWithout(workers, name) }));
  return { missing: all.filter(({ hosts }) => hosts.length > 0) };
}
