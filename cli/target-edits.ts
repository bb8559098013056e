import { jsonIn } from "@/lib/base/encoding";
import { TierhookError } from "@/lib/base/errors";
import { FIELDS, type FieldName, type TargetView } from "@/lib/config/fields";

/** The flags that change a target's fields. */
interface TargetEdits {
  url?: string;
  format?: string;
  events?: string[];
  header?: string[];
  set?: string[];
  unset?: string[];
}

type Table = Record<string, unknown>;

/** Inside a table such as `auth`, only these are not text. A token of digits alone is still text. */
const NOT_TEXT = /^(batch\.|auth\.(ttl_seconds|extra_claims)$)/;
const LISTS = /^(\w+_)?events$|^\w+_(add|remove)$|^quiet_hours\.days$|^email\.to$/;

/** The entry with the flags applied. The server judges the result. */
export function edited(entry: TargetView, edits: TargetEdits): TargetView {
  const { url, format, events, header = [], set = [], unset = [] } = edits;
  const target: Table = structuredClone(entry);
  const assignments = [
    ...(url === undefined ? [] : [["url", url]]),
    ...(format === undefined ? [] : [["format", format]]),
    ...(events === undefined ? [] : [["events", events.join(",")]]),
    ...header.map((text) => split(text, ":", "--header")).map(([name, value]) => [`headers.${name}`, value.trim()]),
    ...set.map((text) => split(text, "=", "--set")),
  ] as [string, string][];

  // Another mode or scheme has other fields, so it starts afresh.
  for (const [path, text] of assignments) {
    const [field, member] = parts(path);
    const isKind = path === "auth.mode" || path === "signature.scheme";
    if (isKind && (target[field] as Table | undefined)?.[member as string] !== text) delete target[field];
  }
  for (const path of unset) write(target, path, undefined);
  for (const [path, text] of assignments) write(target, path, parseValue(path, text));
  return target as TargetView;
}

function split(text: string, separator: string, flag: string): [string, string] {
  const at = text.indexOf(separator);
  if (at < 1) throw new TierhookError("invalid", `${flag} takes name${separator}value.`);
  return [text.slice(0, at), text.slice(at + 1)];
}

/** At the first dot only: a header's name may have more. */
function parts(path: string): [string, string | undefined] {
  return path.includes(".") ? split(path, ".", "A nested field") : [path, undefined];
}

function parseValue(path: string, text: string): unknown {
  const hours = path === "quiet_hours" && /^(\d\d:\d\d)-(\d\d:\d\d)$/.exec(text);
  if (hours) return { from: hours[1], to: hours[2] };
  if (LISTS.test(path) && !text.startsWith("[")) return text.split(/[\s,]+/).filter(Boolean);
  const isText = path.includes(".") ? !NOT_TEXT.test(path) : FIELDS[path as FieldName]?.schema?.safeParse(text).success;
  const value = isText ? undefined : jsonIn(text);
  return value === undefined ? text : value;
}

function write(target: Table, path: string, value: unknown): void {
  const [field, member] = parts(path);
  if (value === undefined && !Object.hasOwn(FIELDS, field)) {
    throw new TierhookError("invalid", `A target has no field ${field}.`);
  }
  if (member === undefined) {
    // An address is given in one of two ways.
    if (field === "url" || field === "url_env") Object.assign(target, { url: undefined, url_env: undefined });
    target[field] = value;
    return;
  }
  // A header is the same in any letter case. A secret, its `_env` twin and its mark stand for one another.
  const identity = (key: string): string => (field === "headers" ? key.toLowerCase() : key.replace(/_(env|set)$/, ""));
  const others = Object.entries(target[field] ?? {}).filter(([key]) => identity(key) !== identity(member));
  // A secret that is merely left out would be kept.
  const cleared = value === undefined && `${member}_set` in Object(target[field]) ? null : undefined;
  target[field] = Object.fromEntries([...others, [member, value ?? cleared]]);
}
