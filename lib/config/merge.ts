import { type EventChoice, withEvents, withoutEvents } from "@/lib/events/patterns";
import type { Scope } from "@/lib/events/scope";
import { FIELD_LIST, type InheritedField, type Target } from "./fields";

/** What the levels so far have set on one target. */
export interface Merged {
  name: string;
  definedAt: Scope;
  values: Partial<Record<InheritedField, unknown>>;
  sources: Partial<Record<InheritedField, Scope>>;
  choice: EventChoice;
}

export function newTarget(name: string, definedAt: Scope): Merged {
  return { name, definedAt, values: {}, sources: {}, choice: { events: [], events_excluded: [] } };
}

/** Lays one level's entry over what the levels above made of the target. */
export function merge(above: Merged, scope: Scope, entry: Target): Merged {
  const values = { ...above.values };
  const sources = { ...above.sources };
  for (const { name, kind } of FIELD_LIST) {
    if (kind === "own" || (kind === "lane" && entry.url === undefined)) continue;
    // A removed field has a source and no value, so no level's defaults fill it in again.
    if (entry[name] === undefined && !removes(entry, name)) continue;
    values[name as InheritedField] = entry[name];
    sources[name as InheritedField] = scope;
  }

  let choice = entry.events ? withEvents({ events: [], events_excluded: [] }, entry.events) : above.choice;
  if (entry.events_add?.length) choice = withEvents(choice, entry.events_add);
  if (entry.events_remove?.length) choice = withoutEvents(choice, entry.events_remove);
  if (choice !== above.choice) sources.events = scope;

  if (entry.headers || entry.headers_remove?.length) {
    values.headers = mergeHeaders(above.values.headers ?? {}, entry);
    sources.headers = scope;
  }
  return { ...above, values, sources, choice };
}

export function removes(entry: Pick<Target, "fields_remove">, field: string): boolean {
  return entry.fields_remove?.includes(field as InheritedField) ?? false;
}

function mergeHeaders(inherited: object, { headers = {}, headers_remove = [] }: Target): Record<string, string> {
  const all = [...Object.entries(inherited), ...Object.entries(headers)];
  const byName = new Map(all.map((header) => [header[0].toLowerCase(), header]));
  for (const name of headers_remove) byName.delete(name.toLowerCase());
  return Object.fromEntries(byName.values());
}
