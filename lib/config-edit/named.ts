// Sources and watches in a TOML file, and the ones that TIERHOOK_CONFIG_FILE owns. Both go by their names.
import type { FieldError } from "@/lib/base/errors";
import type { Configuration } from "@/lib/config/configuration";
import { changedKeys } from "@/lib/config/edits";
import { under } from "./faults";
import type { Named, NamedKind, TablePlan } from "./named-kind";
import { SOURCES } from "./sources";
import { WATCHES } from "./watches";

export const NAMED_KINDS: NamedKind[] = [SOURCES, WATCHES];

/** One of a file's `[[sources]]` or `[[watches]]`. */
export interface NamedTable {
  kind: NamedKind;
  path: string;
  members: { name: string } & Record<string, unknown>;
}

export function allOf({ list }: NamedKind, configuration: Configuration): ReadonlyMap<string, Named> {
  return configuration[list];
}

export function findNamed(kind: NamedKind, configuration: Configuration, name: string): Named | undefined {
  return [...allOf(kind, configuration).values()].find((one) => kind.nameOf(one) === name);
}

/** Each one that differs, as it was and as it is. */
export function changedOf(kind: NamedKind, before: Configuration, after: Configuration): { was?: Named; is?: Named }[] {
  const [earlier, now] = [allOf(kind, before), allOf(kind, after)];
  return changedKeys(earlier, now).map((key) => ({ was: earlier.get(key), is: now.get(key) }));
}

/** Adds a file's sources and watches, and replaces those of the same name. */
export function planTables(configuration: Configuration, tables: NamedTable[]): TablePlan {
  const plan: TablePlan = { after: configuration, errors: [], warnings: [] };
  for (const table of tables) {
    const { kind, members } = table;
    const { after, errors, warnings } = kind.withTable(plan.after, findNamed(kind, plan.after, members.name), members);
    plan.after = after;
    plan.errors.push(...located(table, errors));
    plan.warnings.push(...warnings);
  }
  return plan;
}

export function located({ path: table, members: { name } }: NamedTable, errors: FieldError[]): FieldError[] {
  const named = name ? ` of "${name}"` : "";
  return under(table, errors).map(({ path, message }) => ({ path, message: `${path}${named}: ${message}` }));
}

function isInTables(tables: NamedTable[], kind: NamedKind, one: Named): boolean {
  return tables.some((table) => table.kind === kind && table.members.name === kind.nameOf(one));
}

/** The managed file owns those in its tables, and no others. */
export function withOwnedTables(configuration: Configuration, tables: NamedTable[]): Configuration {
  const lists = NAMED_KINDS.map((kind) => {
    const marked = [...allOf(kind, configuration)].map(([key, one]) => {
      const managed = isInTables(tables, kind, one);
      return [key, one.managed === managed ? one : { ...one, managed }] as const;
    });
    return [kind.list, new Map(marked)];
  });
  return { ...configuration, ...Object.fromEntries(lists) };
}

/** One that the managed file owned, and no longer has, is deleted. */
export function withManagedTables(configuration: Configuration, tables: NamedTable[]): Configuration {
  let after = withOwnedTables(configuration, tables);
  for (const kind of NAMED_KINDS) {
    for (const { was } of changedOf(kind, configuration, after)) if (was?.managed) after = kind.without(after, was);
  }
  return after;
}
