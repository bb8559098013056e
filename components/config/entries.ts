import type { BlockView, FieldName, TargetView } from "@/lib/config/fields";
import { removes } from "@/lib/config/merge";

/** The fields of an entry that together make one setting. */
export function keysOf(field: FieldName): FieldName[] {
  if (field === "events") return ["events", "events_add", "events_remove"];
  if (field === "url") return ["url", "url_env"];
  return field === "headers" ? ["headers", "headers_remove"] : [field];
}

/** Whether an entry sets a setting, or removes it. */
export function says(entry: TargetView | null | undefined, field: FieldName): boolean {
  return keysOf(field).some((key) => entry && (entry[key] !== undefined || removes(entry, key)));
}

/** A patch that makes a setting inherit again. */
export function cleared(field: FieldName): Partial<Record<FieldName, undefined>> {
  return Object.fromEntries(keysOf(field).map((key) => [key, undefined]));
}

export function entryIn(block: BlockView, name: string): TargetView | undefined {
  return block.targets?.find((entry) => entry.name === name);
}

export function withoutEntry(block: BlockView, name: string): BlockView {
  const targets = block.targets?.filter((entry) => entry.name !== name);
  return { ...block, targets: targets?.length ? targets : undefined };
}

/** Puts an entry in its place, or last. One that says nothing but its name is taken out. */
export function withEntry(block: BlockView, entry: TargetView): BlockView {
  const { name, ...said } = entry;
  if (Object.values(said).every((value) => value === undefined)) return withoutEntry(block, name);
  const { targets = [] } = block;
  const index = targets.findIndex((other) => other.name === name);
  return { ...block, targets: index < 0 ? [...targets, entry] : targets.with(index, entry) };
}
