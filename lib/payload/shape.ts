import { catalogueEntry } from "@/lib/events/catalogue/catalogue";
import type { StoredEvent } from "@/lib/events/event";
import { isBoolean, isNumber, mapMembers } from "@/lib/events/json-text";
import { NO_WORDS } from "@/lib/events/wording";
import { cutFileLists } from "./file-lists";
import type { LabelledEvent } from "./messages/message";
import type { PayloadTarget } from "./target";
import { isQuotedFigure, withoutPaths } from "./without-paths";

const MINIMAL_KEYS = /^(?:id|state|reason|mode)$|_id$/;

/** The event as this target may see it. Every format starts from here, and from nothing else. */
export function shapeEvent(event: LabelledEvent, target: PayloadTarget, pathKey: Buffer): LabelledEvent {
  // A label is often a folder's name.
  const allowed = target.include_paths
    ? event
    : { ...withoutPaths(event, pathKey), pairLabel: undefined, isStripped: true };
  const shaped =
    target.payload_form === "minimal" ? minimal(allowed) : withFileLimit(allowed, target.max_files_per_event);
  return target.time_zone ? { ...shaped, timeZone: target.time_zone } : shaped;
}

export function withFileLimit(event: StoredEvent, max: number): StoredEvent {
  const data = cutFileLists(event.data, max);
  return data === event.data ? event : { ...event, data };
}

function minimal(event: StoredEvent): LabelledEvent {
  const declared = catalogueEntry(event.type)?.schema.properties;
  return {
    ...event,
    ...NO_WORDS,
    pairLabel: undefined,
    isStripped: true,
    scope: mapMembers(event.scope, ({ key, text }) => (key === "pair_id" ? text : undefined)),
    data: mapMembers(event.data, ({ key, text }) =>
      MINIMAL_KEYS.test(key) || isNumber(text) || isBoolean(text) || isQuotedFigure(text, declared?.[key])
        ? text
        : undefined,
    ),
  };
}
