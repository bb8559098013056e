import type { z } from "zod";
import { invalid } from "@/lib/base/errors";
import type { Configuration } from "@/lib/config/configuration";
import type { Source } from "@/lib/config/sources";
import type { Watch } from "@/lib/config/watches";
import type { Plan } from "./review";

/** Of sources, and of watches. */
const MOST_NAMED = 1000;

export type Named = Source | Watch;

/** All that sets sources and watches apart. Their edits, diffs and tables in a file are written once for both. */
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
  planTable(configuration: Configuration, was: One | undefined, table: Table): Plan;
  planDeletion(configuration: Configuration, one: One): Plan;
}

/** By name. */
export function namedIn(configuration: Configuration, kind: NamedKind): Map<string, Named> {
  return new Map([...configuration[kind.list].values()].map((one) => [kind.nameOf(one), one]));
}

/** Adds a source or a watch, or puts it in its own place. */
export function withNamed(configuration: Configuration, one: Named): Configuration {
  const [list, key] = "settings" in one ? (["watches", one.id] as const) : (["sources", one.name] as const);
  const all = new Map<string, Named>(configuration[list]).set(key, one);
  if (all.size > MOST_NAMED) throw invalid([{ path: "", message: `There can be ${MOST_NAMED} ${list} at most.` }]);
  return { ...configuration, [list]: all };
}

/** In a patch, `null` takes a member away. */
export function withoutNulls(members: object): object {
  return Object.fromEntries(Object.entries(members).filter(([, value]) => value !== null));
}
