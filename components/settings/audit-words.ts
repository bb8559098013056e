import type { FieldChange } from "@/lib/config/diff";
import { isTable } from "@/lib/config/text";

const DEEDS = new Map([
  ["account.create", "Added an account"],
  ["account.delete", "Deleted an account"],
  ["block.save", "Saved a level"],
  ["config.import", "Imported a file"],
  ["config.load", "Loaded the managed file"],
  ["config.release", "Let go of the managed file"],
  ["deliveries.discard", "Discarded dead letters"],
  ["deliveries.replay", "Replayed deliveries"],
  ["delivery.replay", "Replayed a delivery"],
  ["emergency.lift", "Lifted an emergency stop"],
  ["emergency.stop", "Stopped sending"],
  ["event_type.add", "Added an event type"],
  ["job.cancel", "Cancelled a job"],
  ["pair.create", "Added a pair"],
  ["pair.delete", "Deleted a pair"],
  ["pair.edit", "Edited a pair"],
  ["target.disable", "Disabled a target"],
  ["target.edit", "Edited a target"],
  ["target.enable", "Enabled a target"],
  ["target.pause", "Paused a target"],
  ["target.remove", "Removed a target"],
  ["target.resume", "Resumed a target"],
  ["target.rotate_secret", "Rotated a signing secret"],
  ["target.test", "Tested a target"],
  ["token.create", "Made a token"],
  ["token.remove", "Revoked a token"],
  ["user.change_password", "Changed a password"],
  ["user.change_role", "Changed a role"],
  ["user.create", "Added a user"],
  ["user.remove", "Removed a user"],
]);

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

/** A level's targets are told apart by name, not by their place in the list. */
function membersOf(value: unknown): Table {
  const { targets, ...members } = isTable(value) ? value : ({} as Table);
  const named = Array.isArray(targets) ? targets.map((target) => [`target ${target.name}`, target]) : [];
  return { ...members, ...Object.fromEntries(named) };
}
