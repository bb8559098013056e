import { parse, TomlError } from "smol-toml";
import { z } from "zod";
import { type FieldError, invalid, TierhookError } from "@/lib/base/errors";
import { isTable } from "@/lib/base/text";
import { MOST_RECORDS } from "@/lib/config/configuration";
import {
  belongsToAnotherMode,
  CREDENTIAL_FIELDS,
  type CredentialField,
  credentialSchema,
  secretNameOf,
} from "@/lib/config/credentials";
import { blockSchema } from "@/lib/config/fields";
import { type AccountRef, accountScope, pairScope, type Scope } from "@/lib/events/scope";
import { newEventTypeSchema } from "../event-types";
import { parseMembers, under } from "../faults";
import type { NamedKind } from "../named";
import type { WrittenBlocks } from "../parse-block";
import { derivedUid, newAccountSchema, newPairSchema, PAIR_DEFAULTS, type PairPatch, providerSchema } from "../records";
import { SOURCES } from "../sources";
import { WATCHES } from "../watches";

/** What a file says, apart from the sections and keys that are none of Tierhook's business. */
export interface ConfigFile {
  accounts: AccountRef[];
  pairs: (PairPatch & { uid: string })[];
  eventTypes: string[];
  tables: NamedTable[];
  /** The levels that have a `webhooks` table. */
  levels: WrittenBlocks;
  errors: FieldError[];
  /** Set when it says nothing at all: the likely cause. */
  emptiness?: string;
}

/** One of a file's `[[sources]]` or `[[watches]]`. */
export interface NamedTable {
  kind: NamedKind;
  path: string;
  members: { name: string } & Record<string, unknown>;
}

const tables = z.array(z.unknown()).max(MOST_RECORDS).optional();
const topSchema = z.object({
  accounts: tables,
  watches: tables,
  sources: tables,
  event_types: z.array(newEventTypeSchema.shape.type).max(MOST_RECORDS).optional(),
  sync: z.object({ pairs: tables }).optional(),
});
const accountSchema = newAccountSchema.extend({ provider: providerSchema.optional() });

export function readToml(text: string): ConfigFile {
  const document = parseToml(text);
  const file: ConfigFile = { accounts: [], pairs: [], eventTypes: [], tables: [], levels: new Map(), errors: [] };

  /** The table's members that the schema names, or nothing if one of them is bad. */
  function pick<Schema extends z.ZodObject>(schema: Schema, table: unknown, path: string): z.output<Schema> | null {
    const own = isTable(table) ? Object.fromEntries(Object.keys(schema.shape).map((key) => [key, table[key]])) : table;
    const { value, errors } = parseMembers(schema, coerce(schema, own));
    file.errors.push(...under(path, errors));
    return errors.length === 0 ? (value as z.output<Schema>) : null;
  }

  function addLevel(scope: Scope, table: unknown, path: string): void {
    if (!isTable(table) || table.webhooks === undefined) return;
    const twin = file.levels.get(scope)?.path;
    if (twin) file.errors.push({ path, message: `${scope} has its webhooks at ${twin} already. Keep one of the two.` });
    else file.levels.set(scope, { path, input: coerce(blockSchema, table.webhooks) });
  }

  const top = pick(topSchema, document, "");
  file.eventTypes = top?.event_types ?? [];
  file.tables = [SOURCES, WATCHES].flatMap((kind) => readTables(kind, top?.[kind.list] ?? [], file.errors));
  addLevel("global", document, "webhooks");
  for (const [index, table] of (top?.accounts ?? []).entries()) {
    // The daemon keeps an account that has not signed in yet without an email.
    if (isTable(table) && !table.email && table.webhooks === undefined) continue;
    const fields = pick(accountSchema, table, `accounts.${index}`);
    if (!fields) continue;
    const account = { provider: PAIR_DEFAULTS.provider, ...fields };
    file.accounts.push(account);
    addLevel(accountScope(account), table, `accounts.${index}.webhooks`);
  }
  for (const [index, table] of (top?.sync?.pairs ?? []).entries()) {
    const withoutEmptyUid = isTable(table) && table.uid === "" ? { ...table, uid: undefined } : table;
    const fields = pick(newPairSchema, withoutEmptyUid, `sync.pairs.${index}`);
    if (!fields) continue;
    const uid = fields.uid ?? derivedUid(fields);
    file.pairs.push({ ...fields, uid });
    addLevel(pairScope(uid), table, `sync.pairs.${index}.webhooks`);
  }
  const said = [file.tables, file.accounts, file.pairs, file.eventTypes, [...file.levels]].flat();
  // Beside an account or a pair, a misspelt table would still leave every target out without a word.
  const misspelt = Object.keys(document).find((key) => key !== "webhooks" && /^(web[_-]?hooks?|targets)$/i.test(key));
  if (misspelt && document.webhooks === undefined) {
    file.errors.push({ path: misspelt, message: `Nothing reads the table "${misspelt}". Write [[webhooks.targets]].` });
  }
  return { ...file, emptiness: said.length === 0 ? whyEmpty(text, Object.keys(document)) : undefined };
}

/** The good ones of a kind's tables. What is wrong with the others is added to `errors`. */
function readTables(kind: NamedKind, tables: unknown[], errors: FieldError[]): NamedTable[] {
  const good = new Map<unknown, NamedTable>();
  for (const [index, table] of tables.entries()) {
    // These tables are Tierhook's alone, so an unknown key is a mistake: a misspelt secret would check nothing.
    const { value, errors: found } = parseMembers(kind.tableSchema, coerce(kind.tableSchema, table));
    const read = { kind, path: `${kind.list}.${index}`, members: value as NamedTable["members"] };
    if (good.has(value.name)) found.push({ path: "name", message: "The file lists this name twice. Keep one." });
    if (found.length === 0) good.set(value.name, read);
    errors.push(...located(read, found));
  }
  return [...good.values()];
}

export function located({ path: table, members: { name } }: NamedTable, errors: FieldError[]): FieldError[] {
  const named = name ? ` of "${name}"` : "";
  return under(table, errors).map(({ path, message }) => ({ path, message: `${path}${named}: ${message}` }));
}

export function refuseIfEmpty({ emptiness: message, errors }: ConfigFile): void {
  if (message && errors.length === 0) throw invalid([{ path: "", message }]);
}

function whyEmpty(text: string, keys: string[]): string {
  const lack = "The file holds no [webhooks], [[accounts]] or [[sync.pairs]]";
  const found = keys.slice(0, 5).map((key) => `"${key.slice(0, 50)}"`);
  if (found.length > 0) return `${lack}, only ${found.join(", ")}.`;
  if (text.trim() === "") return `${lack}: it is empty.`;
  if (text.trim().includes("\n")) return `${lack}: every line is a comment.`;
  return `${lack}: it is all one comment. curl -d drops the line breaks, so send it with --data-binary.`;
}

function parseToml(text: string): Record<string, unknown> {
  try {
    // The parser would keep CRLF inside a string of several lines.
    return parse(text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n"), { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // After its first line the message quotes the file, secrets and all.
    const cause = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    const { line, column } = error;
    const pasted = /[\u00a0‘’“”]/.test(text.split("\n")[line - 1] ?? "");
    const hint = pasted ? " That line has a no-break space or a curly quote." : "";
    const message = `The TOML is not valid at line ${line}, column ${column}: ${cause}.${hint}`;
    throw new TierhookError("invalid", message, { line, errors: [{ path: "", message }] });
  }
}

const BOOLEANS = new Map(Object.entries({ true: true, yes: true, 1: true, false: false, no: false, 0: false }));

/** Reads values as the sync daemon does. Whatever cannot be read that way is left for validation to refuse. */
function coerce(schema: z.ZodType, value: unknown): unknown {
  switch (schema.def.type) {
    case "optional":
    case "nullable":
      return coerce((schema as z.ZodOptional<z.ZodType>).unwrap(), value);
    case "boolean":
      return typeof value === "object" ? value : (BOOLEANS.get(String(value).trim().toLowerCase()) ?? value);
    case "number":
    case "literal":
      return typeof value === "string" && /^\s*[+-]?\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value;
    case "string":
      return typeof value === "number" || typeof value === "bigint" ? String(value) : value;
    case "array": {
      const list = typeof value === "string" ? [value] : value;
      return Array.isArray(list) ? list.map((item) => coerce((schema as z.ZodArray<z.ZodType>).element, item)) : value;
    }
    case "record":
      return mapMembers(value, (_key, member) => coerce((schema as z.ZodRecord).valueType as z.ZodType, member));
    case "object":
      return mapMembers(value, (key, member) => coerceMember(schema as z.ZodObject, key, member));
    default:
      return value;
  }
}

function coerceMember({ shape }: z.ZodObject, key: string, value: unknown): unknown {
  if (!Object.hasOwn(shape, key)) return value;
  const field = CREDENTIAL_FIELDS.find((name) => name === key);
  return field ? coerceCredential(field, value) : coerce(shape[key], value);
}

/** An empty text is absent, as is what an earlier auth mode left behind, and a literal secret beats its variable. */
function coerceCredential(field: CredentialField, value: unknown): unknown {
  if (!isTable(value)) return value;
  const isLeftOver = (key: string): boolean => field === "auth" && belongsToAnotherMode(value, key);
  const credential = Object.fromEntries(
    Object.entries(value).filter(([key, member]) => member !== "" && !isLeftOver(key)),
  );
  const name = secretNameOf(field, credential);
  if (name && name in credential) delete credential[`${name}_env`];
  const schema = credentialSchema(field, credential);
  return schema ? coerce(schema, credential) : credential;
}

function mapMembers(value: unknown, map: (key: string, member: unknown) => unknown): unknown {
  if (!isTable(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, map(key, member)]));
}
