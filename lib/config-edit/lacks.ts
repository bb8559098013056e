import type { Sql } from "@/lib/base/db/sql";
import type { Lacks } from "@/lib/config/holds";
import { variablesOf } from "@/lib/transport/secrets";

interface WorkerReport {
  /** The names of its variables. Null until it has said. */
  variables: string[] | null;
  /** What it cannot read for the targets that are saved. */
  missing_secrets: { source: string }[];
}

/** Tells which of a target's variables and key files some running worker lacks, also for a target not yet saved. */
export async function readLacks(sql: Sql): Promise<Lacks> {
  const workers = await sql<WorkerReport>(
    "select variables, missing_secrets from workers where lease_until > now() and seen_at < now() + interval '5 seconds'",
  );
  const unreadable = new Set(workers.flatMap(({ missing_secrets }) => missing_secrets.map(({ source }) => source)));
  const isUnset = (name: string): boolean => workers.some(({ variables }) => variables && !variables.includes(name));
  return (target) => {
    const variables = variablesOf(target).map(({ name }) => name);
    const needed = new Set<string>([...variables, Reflect.get(target.auth, "key_file")]);
    return [...needed].filter((source) => unreadable.has(source) || (variables.includes(source) && isUnset(source)));
  };
}
