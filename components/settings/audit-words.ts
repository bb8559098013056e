import { DEEDS } from "@/lib/access/audit/deeds";
import { isTable } from "@/lib/base/text";
import type { FieldChange } from "@/lib/config-edit/diff";

export const ACTIONS = [...DEEDS].toSorted(([, one], [, other]) => one.localeCompare(other));

export function deedOf(action: string): string {
  return DEEDS.get(action) ?? action;
}

export interface ChangeGroup {
  /** The way to the changed fields, such as a scope and a target's name. */
  path: string[];
  changes: FieldChange[];
}

/** Tables that read better as one value than member by member. */
const WHOLE = ["auth", "signature", "client_cert", "headers", "batch"];

type Table = Record<string, unknown>;

/** What differs between an entry's two sides. */
export function changesBetween(before: unknown, after: unknown, path: string[] = []): ChangeGroup[] {
  const [was, is] = [membersOf(before), membersOf(after)];
  const fields = Object.keys({ ...was, ...is });
  const isNested = (field: string) => !WHOLE.includes(field) && (isTable(was[field]) || isTable(is[field]));
  const changes = fields
    .filter((field) => !isNested(field) && JSON.stringify(was[field]) !== JSON.stringify(is[field]))
    .map((field) => ({ field, before: was[field], after: is[field] }));
  const below = fields.filter(isNested).flatMap((field) => changesBetween(was[field], is[field], [...path, field]));
  return changes.length > 0 ? [{ path, changes }, ...below] : below;
}

/** The ids that say which delivery an entry is about. They are the same on both sides, so no change shows them. */
export function idsIn(after: unknown): Record<string, string> {
  const { delivery, event_id } = membersOf(after);
  return { Delivery: String(delivery ?? ""), Event: String(event_id ?? "") };
}

/** A level's targets are told apart by name, not by their place in the list. */
function membersOf(value: unknown): Table {
  const { targets, ...members } = isTable(value) ? value : ({} as Table);
  const named = Array.isArray(targets) ? targets.map((target) => [`target ${target.name}`, target]) : [];
  return { ...members, ...Object.fromEntries(named) };
}
