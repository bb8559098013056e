import { z } from "zod";
import type { Sql } from "@/lib/base/db/sql";
import { line } from "@/lib/base/text";

export const variableNamesSchema = z.strictObject({ names: z.array(line(256)).max(20) });

export const variableCheckSchema = z
  .object({ missing: z.array(z.object({ name: z.string(), hosts: z.array(z.string()) })) })
  .meta({
    id: "VariableCheck",
    description: "The variables that a running worker lacks, and where those workers run.",
  });
export type VariableCheck = z.output<typeof variableCheckSchema>;

/** A worker that has not yet said which variables it has is taken to have them all. */
export async function checkVariables(sql: Sql, names: string[]): Promise<VariableCheck> {
  const missing = await sql<VariableCheck["missing"][number]>(
    `select name, array_agg(distinct host) as hosts from unnest($1::text[]) as name, workers
     where lease_until > now() and not variables ? name group by name order by name`,
    [names],
  );
  return { missing };
}
