// From a row to what the API shows of it.
import type { z } from "zod";
import { type Configuration, labelOf } from "@/lib/config/configuration";
import type { subjectShape } from "@/lib/events/schemas";
import { accountOf, pairScope, type Scope, type SubjectRow } from "@/lib/events/scope";

/** The members that the schema names, and no others: a row can be spread in, and its further columns stay private. */
export function viewBy<Schema extends z.ZodObject>(schema: Schema, members: z.output<Schema>): z.output<Schema> {
  return Object.fromEntries(Object.keys(schema.shape).map((name) => [name, members[name]])) as z.output<Schema>;
}

/** What tells a target from others of its name. A global one needs nothing. */
export function scopeLabelOf(configuration: Configuration, scope: Scope): string | null {
  return scope === "global" ? null : labelOf(configuration, scope);
}

export function subjectOf(row: SubjectRow, configuration: Configuration): z.output<z.ZodObject<typeof subjectShape>> {
  const uid = row.pair_uid;
  const label = uid !== null && configuration.pairs.has(uid) ? labelOf(configuration, pairScope(uid)) : null;
  return { pair: uid === null ? null : { uid, label }, account: accountOf(row) };
}
