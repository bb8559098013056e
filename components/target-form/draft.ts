import { z } from "zod";
import { cleared, entryIn, inheritedTarget, type LevelData, withEntry } from "@/components/config/level";
import { CREDENTIAL_FIELDS } from "@/lib/config/credentials";
import {
  type BlockView,
  FIELD_LIST,
  FIELDS,
  type FieldName,
  REMOVABLE_FIELDS,
  setsUrl,
  type TargetView,
} from "@/lib/config/fields";

/**
 * What the user has set, as it was typed: a number may be text, and headers are rows. An absent field inherits,
 * and `null` removes what is inherited.
 */
export type Draft = Partial<Record<FieldName, unknown>>;
export type Members = Record<string, unknown>;
export type HeaderRow = [name: string, value: string];

const NUMBER_MEMBERS = ["ttl_seconds", "max_events", "max_wait_seconds"];

export function isNumberField(name: FieldName): boolean {
  return FIELDS[name].schema instanceof z.ZodNumber;
}

export function toDraft({ headers, fields_remove = [], ...entry }: Partial<TargetView>): Draft {
  const draft = { ...Object.fromEntries(fields_remove.map((name) => [name, null])), ...entry };
  return headers ? { ...draft, headers: Object.entries(headers) } : draft;
}

/** What is saved: no empty box, and no default. What cannot be read goes as typed, for the server to name. */
export function toEntry(draft: Draft): Partial<TargetView> {
  const entry: Members = {};
  for (const { name } of FIELD_LIST) {
    const value = written(name, draft[name]);
    if (value !== undefined) entry[name] = value;
  }
  const removed = REMOVABLE_FIELDS.filter((name) => draft[name] === null);
  return removed.length > 0 ? { ...entry, fields_remove: removed } : entry;
}

/** A draft as the level's entry. It works out `define`, and leaves the queue's fields to the level that sets the URL. */
export function targetEntry(level: LevelData, draft: Draft): TargetView {
  const entry = toEntry(draft) as TargetView;
  if (!inheritedTarget(level, entry.name)) return level.scope === "global" ? entry : { ...entry, define: true };
  if (setsUrl(entry)) return entry;
  const kept = Object.entries(draft).filter(([name]) => FIELDS[name as FieldName].kind !== "lane");
  return toEntry(Object.fromEntries(kept)) as TargetView;
}

/** The level's block, with some fields of one target changed. */
export function patchedBlock(level: LevelData, name: string, patch: Draft): BlockView {
  const draft = toDraft(entryIn(level.block, name) ?? { name });
  return withEntry(level.block, targetEntry(level, { ...draft, ...patch }));
}

function written(name: FieldName, value: unknown): unknown {
  if (value === undefined || value === null || (typeof value === "string" && value.trim() === "")) return undefined;
  if (name === "headers") {
    const rows = (value as HeaderRow[]).filter((row) => row.join("").trim() !== "");
    return rows.length > 0 ? Object.fromEntries(rows.map(([header, text]) => [header.trim(), text])) : undefined;
  }
  // An empty `events` replaces the inherited list, where an empty `events_add` does nothing.
  if (Array.isArray(value)) return value.length > 0 || name === "events" ? value : undefined;
  if (name === "batch" || CREDENTIAL_FIELDS.some((field) => field === name)) return writtenMembers(value as Members);
  if (name === "name" || name === "url" || name === "url_env") return String(value).trim();
  return isNumberField(name) ? asNumber(value) : value;
}

function writtenMembers(members: Members): Members {
  const entries = Object.entries(members).flatMap(([key, value]) => {
    // A stray space in the box of a stored secret is not a new secret.
    if (members[`${key}_set`] && String(value).trim() === "") return [[key, null]];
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
  const saved = (draft: Draft, name: FieldName): string => JSON.stringify(toEntry({ [name]: draft[name] }));
  return FIELD_LIST.map(({ name }) => name).filter((name) => saved(before, name) !== saved(after, name));
}

/** Someone else's save, with the fields that this user changed laid over it. */
export function rebase(original: Draft, mine: Draft, theirs: Draft): Draft {
  const changed = changedFields(original, mine).map((name) => [name, mine[name]]);
  // An empty value saves nothing, but it keeps a new target's usual answer away.
  const emptied = Object.entries(mine).filter(([, value]) => value === "");
  return { ...Object.fromEntries(emptied), ...theirs, ...Object.fromEntries(changed) };
}

/** What a field starts from when it is overridden. A stored secret stays at its own level, so it is left out. */
export function overriding(field: FieldName, inherited: unknown): Draft {
  if (field === "events") return { events_add: [] };
  if (field === "when_events") return { when_events: inherited ?? [] };
  if (field === "headers") return { headers: [["", ""]] };
  if (!inherited || !CREDENTIAL_FIELDS.some((name) => name === field)) return { [field]: inherited ?? "" };
  const members = Object.entries(inherited).filter(([key, value]) => value !== null && !key.endsWith("_set"));
  return { [field]: Object.fromEntries(members) };
}

/** The scheme, host and port, of which `URL.origin` knows only for HTTP. */
export function hostOf(url: unknown): string | undefined {
  if (!URL.canParse(String(url))) return undefined;
  const { protocol, host } = new URL(String(url));
  return `${protocol}//${host}`;
}

/**
 * The patch that makes a field inherit again. What this level says of credentials and headers was meant for the host of
 * its own URL, so it goes with that URL: the first receiver must get its own again, and no other's.
 */
export function resetting(field: FieldName, draft: Draft, inherited: unknown): Draft {
  const leavesHost =
    field === "url_env" ? draft.url_env : field === "url" && draft.url && hostOf(draft.url) !== hostOf(inherited);
  const fields: FieldName[] = leavesHost ? [field, ...CREDENTIAL_FIELDS, "headers"] : [field];
  return Object.assign({}, ...fields.map(cleared));
}
