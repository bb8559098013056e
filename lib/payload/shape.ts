// What a target may see of an event: no paths, the minimal form, or lists of files that are cut short.

import { createHmac } from "node:crypto";
import { catalogueEntry } from "@/lib/events/catalogue/catalogue";
import type { JsonSchema } from "@/lib/events/catalogue/schemas";
import type { StoredEvent } from "@/lib/events/event";
import { appendMember, elementsOf, isBoolean, isNumber, mapMembers, memberText } from "@/lib/events/json-text";
import { NO_WORDS } from "@/lib/events/wording";
import type { LabelledEvent } from "./messages/message";
import type { PayloadTarget } from "./target";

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
    const first: string[] = [];
    for (const element of elementsOf(text)) if (first.push(element) > max) break;
    const isTooLong = first.length > max;
    truncated ||= isTooLong;
    changed ||= isTooLong || max === 0;
    if (max === 0) return undefined;
    return isTooLong ? `[${first.slice(0, max).join(",")}]` : text;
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

const WORD = /^[\w:-]{0,128}$/;
const WORD_OR_EMAIL = /^[\w:-]{0,128}$|^[^\s/\\@]{1,128}@[^\s/\\@]{1,255}$/;
const NO_SLASH = /^[^/\\]{0,320}$/;
/** A longer or odder ending is more likely a part of the name than a file type. */
const EXTENSION = /[^/\\](\.[A-Za-z0-9]{1,8})$/;

const DATA_LABELS = new Map([
  ["direction", WORD],
  ["phase", WORD],
  ["id", WORD],
  ["account_id", WORD_OR_EMAIL],
]);

/**
 * The event as a target with `include_paths = false` may see it.
 * Only known members are kept, and only with the kind of value that is expected: a count sent as text could be a path.
 */
function withoutPaths(event: StoredEvent, pathKey: Buffer): StoredEvent {
  const known = catalogueEntry(event.type);
  // A producer may use one of Tierhook's types, and its `cause` could then be any text.
  const own = known?.own && JSON.parse(event.source).app === "tierhook";
  return {
    ...event,
    ...NO_WORDS,
    source: keepNames(event.source, ["app", "version", "instance_id"]),
    scope: mapMembers(event.scope, ({ key, text }) => {
      if (key === "account") return keepNames(text, ["provider", "email"]);
      return key === "pair_id" ? label(text, NO_SLASH) : undefined;
    }),
    data: known ? (own ? keepDeclared : keepData)(event.data, known.schema, pathKey) : "{}",
  };
}

function keepNames(json: string, names: string[]): string {
  return mapMembers(json, ({ key, text }) => (names.includes(key) ? label(text, NO_SLASH) : undefined));
}

function label(text: string, pattern: RegExp): string | undefined {
  const allowed = text[0] === '"' ? pattern.test(JSON.parse(text)) : isNumber(text) || text === "null";
  return allowed ? text : undefined;
}

/** Tierhook's own events hold no paths, so every plain member that the catalogue declares can stay. */
function keepDeclared(data: string, { properties = {} }: JsonSchema): string {
  return mapMembers(data, ({ key, text }) =>
    Object.hasOwn(properties, key) && !/^[[{]/.test(text) ? text : undefined,
  );
}

function keepData(data: string, schema: JsonSchema, pathKey: Buffer): string {
  const aboutOneFile = schema.properties?.path !== undefined;
  let path: string | undefined;
  let size: string | undefined;
  let total: string | undefined;
  let kept = mapMembers(data, ({ key, text }) => {
    if (aboutOneFile) {
      if (key === "path" && text[0] === '"') path = JSON.parse(text);
      if (key === "total" && isNumber(text)) total = text;
      if (key === "size" && (isNumber(text) || text === "null")) {
        size = text;
        return text;
      }
    }
    return keepMember(key, text, schema);
  });
  if (path === undefined) return kept;
  kept = appendMember(kept, "path_sha256", `"${createHmac("sha256", pathKey).update(path).digest("hex")}"`);
  kept = appendMember(kept, "extension", `"${EXTENSION.exec(path.slice(-10))?.[1] ?? ""}"`);
  return size === undefined && total !== undefined ? appendMember(kept, "size", total) : kept;
}

function keepMember(key: string, text: string, { properties = {} }: JsonSchema): string | undefined {
  const pattern = DATA_LABELS.get(key);
  if (pattern) return label(text, pattern);
  if (!Object.hasOwn(properties, key)) return undefined;
  const { type, items } = properties[key] as JsonSchema;
  if (items?.type === "object") return text[0] === "[" ? keepObjects(text, items) : undefined;
  if (isQuotedFigure(text, properties[key])) return text;
  const isFigure = [type].flat().some((one) => one === "integer" || one === "number" || one === "boolean");
  return isFigure && (isNumber(text) || isBoolean(text) || text === "null") ? text : undefined;
}

/** A count that a script sent as text, such as `"errors": "3"`. Without it, bad news would read as good. */
function isQuotedFigure(text: string, declared: JsonSchema | undefined): boolean {
  return (declared?.type === "integer" || declared?.type === "number") && /^"\d{1,15}(\.\d{1,15})?"$/.test(text);
}

function keepObjects(list: string, schema: JsonSchema): string {
  const objects = [...elementsOf(list)].filter((element) => element[0] === "{");
  return `[${objects.map((object) => mapMembers(object, ({ key, text }) => keepMember(key, text, schema))).join(",")}]`;
}
