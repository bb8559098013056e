import { parse, TomlError } from "smol-toml";
import { z } from "zod";
import { type FieldError, invalid, TierhookError } from "@/lib/base/errors";
import { isTable } from "@/lib/base/text";
import { MOST_RECORDS } from "@/lib/config/configuration";
import { blockSchema } from "@/lib/config/fields";
import { type AccountRef, accountScope, pairScope, type Scope } from "@/lib/events/scope";
import { newEventTypeSchema } from "../event-types";
import { parseMembers, under } from "../faults";
import { NAMED_KINDS, type NamedTable, readTables } from "../named";
import { derivedUid, newAccountSchema, newPairSchema, PAIR_DEFAULTS, type PairPatch, providerSchema } from "../records";
import { coerce } from "./coerce";

/** What a file says, apart from the sections and keys that are none of Tierhook's business. */
export interface ConfigFile {
  accounts: AccountRef[];
  pairs: (PairPatch & { uid: string })[];
  eventTypes: string[];
  tables: NamedTable[];
  /** The levels that have a `webhooks` table, not yet validated. */
  levels: Map<Scope, { path: string; input: unknown }>;
  errors: FieldError[];
  /** Set when it says nothing at all: the likely cause. */
  emptiness?: string;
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
  file.tables = NAMED_KINDS.flatMap((kind) => readTables(kind, top?.[kind.list] ?? [], file.errors));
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

/** The targets of a level as the file has them. */
export function targetTablesIn(input: unknown): Record<string, unknown>[] {
  return isTable(input) && Array.isArray(input.targets) ? input.targets.filter(isTable) : [];
}
