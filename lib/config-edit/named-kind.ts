import type { z } from "zod";
import type { FieldError } from "@/lib/base/errors";
import type { Configuration } from "@/lib/config/configuration";
import type { Source } from "@/lib/config/sources";
import type { Watch } from "@/lib/config/watches";

export type Named = Source | Watch;

/** All that sets sources and watches apart. `named.ts` and `edit-named.ts` do the rest for both. */
export interface NamedKind<One extends Named = Named, Patch = object, Table = object> {
  noun: "source" | "watch";
  /** Its member of the configuration and of a diff, and its tables in a file. */
  list: "sources" | "watches";
  tableSchema: z.ZodObject;
  nameOf(one: One): string;
  /** As an export, a diff and the audit log show it, with no secret. */
  tableOf(one: One): object;
  require(configuration: Configuration, id: string): One;
  /** Adds one or changes `was`, as REST asks. It throws what speaks against that. */
  withPatch(configuration: Configuration, was: One | undefined, patch: Patch): Configuration;
  /** Adds one or replaces `was`, as a file says. */
  withTable(configuration: Configuration, was: One | undefined, table: Table): TablePlan;
  without(configuration: Configuration, one: One): Configuration;
  /** Of what stays after its deletion, and counted on it. */
  deletionWarnings?(configuration: Configuration, one: One): string[];
}

export interface TablePlan {
  after: Configuration;
  errors: FieldError[];
  warnings: string[];
}
