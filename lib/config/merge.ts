import { EVERYTHING, type EventChoice, withEvents, withoutEvents } from "@/lib/events/patterns";
import type { Scope } from "@/lib/events/scope";
import { FIELD_LIST, type InheritedField, setsUrl, type Target } from "./fields";

/** What the levels so far have set on one target. */
export interface Merged {
  name: string;
  definedAt: Scope;
  values: Partial<Record<InheritedField, unknown>>;
  sources: Partial<Record<InheritedField, Scope>>;
  choice: EventChoice;
  /** The same for a person's target, which begins with every type. Its format is known only when all levels are merged. */
  personChoice: EventChoice;
}

export function newTarget(name: string, definedAt: Scope): Merged {
  return { name, definedAt, values: {}, sources: {}, choice: only([]), personChoice: only([EVERYTHING]) };
}

/** Lays one level's entry over what the levels above made of the target. */
export function merge(above: Merged, scope: Scope, entry: Target): Merged {
  const values = { ...above.values };
  const sources = { ...above.sources };
  for (const { name, kind } of FIELD_LIST) {
    if (kind === "own" || (kind === "lane" && !setsUrl(entry))) continue;
    // A removed field has a source and no value, so no level's defaults fill it in again.
    if (entry[name] === undefined && !removes(entry, name)) continue;
    values[name as InheritedField] = entry[name];
    sources[name as InheritedField] = scope;
  }
  if (setsUrl(entry)) {
    Object.assign(values, { url: entry.url, url_env: entry.url_env });
    Object.assign(sources, { url: scope, url_env: scope });
  }

  const choice = editedChoice(above.choice, entry);
  // Who defines a target by adding events has named its events.
  const isNamed = scope === above.definedAt && entry.events_add?.length;
  const personChoice = isNamed ? choice : editedChoice(above.personChoice, entry);
  if (choice !== above.choice) sources.events = scope;

  if (entry.headers || entry.headers_remove?.length) {
    values.headers = mergeHeaders(above.values.headers ?? {}, entry);
    sources.headers = scope;
  }
  return { ...above, values, sources, choice, personChoice };
}

function only(events: string[]): EventChoice {
  return { events: [...new Set(events)], events_excluded: [] };
}

/** The same object where the entry says nothing of events. */
function editedChoice(above: EventChoice, { events, events_add, events_remove }: Target): EventChoice {
  let choice = events ? only(events) : above;
  if (events_add?.length) choice = withEvents(choice, events_add);
  return events_remove?.length ? withoutEvents(choice, events_remove) : choice;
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
