import { catalogueEntry } from "@/lib/events/catalogue/catalogue";
import type { StoredEvent } from "@/lib/events/event";
import { appendMember, elementsOf, isBoolean, isNumber, mapMembers, memberText } from "@/lib/events/json-text";
import { NO_WORDS } from "@/lib/events/wording";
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

/** `data` with each list under `files` cut to `max` entries, or left out at 0. The same text when there is nothing to do. */
function cutFileLists(data: string, max: number): string {
  if (!mayNeedCutting(data, max)) return data;
  let changed = false;
  let truncated = false;

  function cutList(text: string): string | undefined {
    if (text[0] !== "[") return text;
    const kept: string[] = [];
    for (const element of elementsOf(text)) {
      if (kept.length === max) {
        changed = truncated = true;
        return max === 0 ? undefined : `[${kept.join(",")}]`;
      }
      kept.push(element);
    }
    if (max > 0) return text;
    changed = true;
    return undefined;
  }

  const cut = mapMembers(data, ({ key, text }) => {
    if (key !== "files") return text;
    if (text[0] !== "{") return cutList(text);
    const lists = mapMembers(text, (list) => cutList(list.text));
    return max === 0 && lists === "{}" ? undefined : lists;
  });
  if (!changed) return data;
  return truncated ? markTruncated(cut) : cut;
}

/** Spares most events the scan: a list of more than `max` entries has at least `max` commas. */
function mayNeedCutting(data: string, max: number): boolean {
  for (let commas = 0, at = -1; commas < max; commas++) {
    at = data.indexOf(",", at + 1);
    if (at < 0) return false;
  }
  // The key could be spelled with escapes, and all its letters are \u006x or \u007x.
  return data.includes('"files"') || /\\u00[67]/.test(data);
}

function markTruncated(data: string): string {
  if (memberText(data, "files_truncated") === undefined) return appendMember(data, "files_truncated", "true");
  return mapMembers(data, ({ key, text }) => (key === "files_truncated" ? "true" : text));
}
