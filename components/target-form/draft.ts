import { z } from "zod";
import { CREDENTIAL_FIELDS } from "@/lib/config/credentials";
import { FIELD_LIST, FIELDS, type FieldName, type TargetView } from "@/lib/config/fields";

/** What the user has set, as it was typed: a number may be text, and headers are rows. An absent field inherits. */
export type Draft = Partial<Record<FieldName, unknown>>;
export type Members = Record<string, unknown>;
export type HeaderRow = [name: string, value: string];

const NUMBER_MEMBERS = ["ttl_seconds", "max_events", "max_wait_seconds"];

export function isNumberField(name: FieldName): boolean {
  return FIELDS[name].schema instanceof z.ZodNumber;
}

export function toDraft({ headers, ...entry }: Partial<TargetView>): Draft {
  return headers ? { ...entry, headers: Object.entries(headers) } : entry;
}

/** What is saved: no empty box, and no default. What cannot be read goes as typed, for the server to name. */
export function toEntry(draft: Draft): Partial<TargetView> {
  const entry: Members = {};
  for (const { name } of FIELD_LIST) {
    const value = written(name, draft[name]);
    if (value !== undefined) entry[name] = value;
  }
  return entry;
}

function written(name: FieldName, value: unknown): unknown {
  if (value === undefined || (typeof value === "string" && value.trim() === "")) return undefined;
  if (name === "headers") {
    const rows = (value as HeaderRow[]).filter((row) => row.join("").trim() !== "");
    return rows.length > 0 ? Object.fromEntries(rows.map(([header, text]) => [header.trim(), text])) : undefined;
  }
  // An empty `events` replaces the inherited list, where an empty `events_add` does nothing.
  if (Array.isArray(value)) return value.length > 0 || name === "events" ? value : undefined;
  if (name === "batch" || CREDENTIAL_FIELDS.some((field) => field === name)) return writtenMembers(value as Members);
  if (name === "name" || name === "url") return String(value).trim();
  return isNumberField(name) ? asNumber(value) : value;
}

function writtenMembers(members: Members): Members {
  const entries = Object.entries(members).flatMap(([key, value]) => {
    // Left out, an empty variable name would quietly keep the stored secret.
    if (value === "" && !/_(env|file)$/.test(key)) return [];
    return [[key, key === "extra_claims" ? asJson(value) : NUMBER_MEMBERS.includes(key) ? asNumber(value) : value]];
  });
  return Object.fromEntries(entries);
}

function asNumber(value: unknown): unknown {
  return Number.isFinite(Number(value)) ? Number(value) : value;
}

function asJson(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** The fields that would be saved differently. */
export function changedFields(before: Draft, after: Draft): FieldName[] {
  const [was, is] = [toEntry(before), toEntry(after)];
  return FIELD_LIST.map(({ name }) => name).filter((name) => JSON.stringify(was[name]) !== JSON.stringify(is[name]));
}

/** Someone else's save, with the fields that this user changed laid over it. */
export function rebase(original: Draft, mine: Draft, theirs: Draft): Draft {
  return { ...theirs, ...Object.fromEntries(changedFields(original, mine).map((name) => [name, mine[name]])) };
}
