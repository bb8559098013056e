import { hash } from "node:crypto";
import type { PlannedEvent } from "./plan";

/**
 * Gives each event the id that it is stored under, and leaves out repeats. An id that belongs to an event of
 * another type gives way to one that is derived from both. `storedTypes` is what is known of the database, by id.
 */
export function assignIds(planned: PlannedEvent[], storedTypes: ReadonlyMap<string, string>): PlannedEvent[] {
  const types = new Map<string, string>();
  return planned.filter(({ event }) => {
    event.given_id ??= event.event_id;
    let id = event.given_id;
    while ((storedTypes.get(id) ?? types.get(id) ?? event.type) !== event.type) id = derivedId(id, event.type);
    event.event_id = id;
    return !types.has(id) && types.set(id, event.type);
  });
}

/** At most 128 characters, as any id. It begins with the given one, so a search for that finds it. */
function derivedId(id: string, type: string): string {
  return `${id.slice(0, 111)}.${hash("sha256", `${id} ${type}`).slice(0, 16)}`;
}
