import { distance } from "fastest-levenshtein";
import { z } from "zod";
import type { FieldError } from "@/lib/base/errors";
import { isTable } from "@/lib/base/text";
import { originOf } from "@/lib/base/url";
import { nearest } from "@/lib/base/validate";
import { type Configuration, isOfSource, knownPatterns, knownTypes } from "@/lib/config/configuration";
import { CREDENTIAL_FIELDS } from "@/lib/config/credentials";
import { entriesAt, entryAt, withBlocks, withTarget } from "@/lib/config/edits";
import {
  type Block,
  blockSchema,
  defaultsSchema,
  EVENT_LISTS,
  FIELD_LIST,
  MOST_TARGETS,
  removes,
  setsUrl,
  type Target,
  targetSchema,
} from "@/lib/config/fields";
import { resolutionOf } from "@/lib/config/resolve";
import { reaches } from "@/lib/events/patterns";
import type { Scope } from "@/lib/events/scope";
import { maskUrl, URL_MASK, unmaskUrl } from "@/lib/payload/url-secrets";
import { dotted, type EditFault, MOST_FAULTS, parseMembers, sentenceOf, under } from "./faults";
import { parseCredential } from "./parse-credential";
import type { Plan } from "./review";

/** The blocks that a user wrote, not yet validated, each with its path in what they sent. */
export type WrittenBlocks = Map<Scope, { path: string; input: unknown }>;

type Findings = Required<Pick<Plan, "faults" | "warnings" | "generated">>;

/** What is bad is added to `found` and left out of the result, so that the rest can be checked against other levels. */
interface Parsing {
  configuration: Configuration;
  takesNewEvents: boolean;
  found: Findings;
}

const later = z.unknown().optional();
const plainTarget = targetSchema.extend({ auth: later, signature: later, client_cert: later });
const plainBlock = blockSchema.extend({
  defaults: later,
  targets: z.array(z.unknown()).max(MOST_TARGETS).optional(),
  // The answer to a save may be saved again.
  signing_secrets: later,
});

/** The plan that replaces these levels' blocks. */
export function planBlocks(configuration: Configuration, written: WrittenBlocks, takesNewEvents = false): Plan {
  const found: Findings = { faults: [], warnings: [], generated: [] };
  const blocks = new Map<Scope, Block>();
  for (const [scope, { input }] of written) {
    if (found.faults.length >= MOST_FAULTS) break;
    blocks.set(scope, parseBlock({ configuration, takesNewEvents, found }, scope, input));
  }
  const locate = ({ scope, index, field }: EditFault): string =>
    dotted(written.get(scope)?.path, index === undefined ? "" : `targets.${index}`, field);
  return { ...found, after: withBlocks(configuration, blocks), written: new Set(written.keys()), locate };
}

/** The plan that puts one entry into the scope's block. Its errors' paths start at the entry. */
export function planTarget(configuration: Configuration, scope: Scope, input: unknown, takesNewEvents = false): Plan {
  const found: Findings = { faults: [], warnings: [], generated: [] };
  const entries = entriesAt(configuration, scope);
  const storedAt = entries.findIndex(({ name }) => isTable(input) && name === input.name);
  const index = storedAt < 0 ? entries.length : storedAt;
  const target = parseTarget({ configuration, takesNewEvents, found }, scope, index, input);
  return { ...found, after: withTarget(configuration, scope, target), written: new Set([scope]) };
}

function parseBlock(parsing: Parsing, scope: Scope, input: unknown): Block {
  const { configuration, found } = parsing;
  const { value, errors } = parseMembers(plainBlock, input);
  const { defaults, targets, signing_secrets: _, ...switches } = value;
  const block: Block = switches;
  if (scope !== "global" && block.allow_private_addresses !== undefined) {
    errors.push({ path: "allow_private_addresses", message: "Only the global block may set this. Remove it here." });
  }
  if (defaults !== undefined) {
    const parsed = parseMembers(defaultsSchema, defaults, (key) =>
      Object.hasOwn(targetSchema.shape, key) ? "This has no default. Set it on a target." : undefined,
    );
    block.defaults = parsed.value;
    errors.push(...under("defaults", parsed.errors));
  }

  found.faults.push(...errors.map(({ path, message }) => ({ scope, field: path, message })));
  if (targets) block.targets = [];
  for (const [index, entry] of (targets ?? []).entries()) {
    if (found.faults.length >= MOST_FAULTS) break;
    block.targets?.push(parseTarget(parsing, scope, index, entry));
  }
  // Only a block that names `allow_private_addresses` changes it: leaving it out must not open the network.
  const isClosed = configuration.blocks.get(scope)?.allow_private_addresses === false;
  return isClosed ? { allow_private_addresses: false, ...block } : block;
}

/** Fills in the secrets that the entry keeps from the stored one. */
function parseTarget(parsing: Parsing, scope: Scope, index: number, input: unknown): Target {
  const { configuration, found } = parsing;
  const { value, errors } = parseMembers(plainTarget, input);
  const name = value.name ?? "";
  const target = { ...value, name } as Target;
  const stored = entryAt(configuration, scope, name);

  for (const field of CREDENTIAL_FIELDS) {
    if (value[field] === undefined) continue;
    const parsed = parseCredential(field, value[field], stored?.[field]);
    // Through JSON, as it will be stored: TOML's tables in `extra_claims` would otherwise never compare equal.
    if (parsed.value) target[field] = JSON.parse(JSON.stringify(parsed.value));
    else delete target[field];
    if (parsed.generated) found.generated.push({ scope, name, secret: parsed.generated });
    errors.push(...under(field, parsed.errors));
  }
  if (target.url?.includes(URL_MASK)) {
    const url = withKeptSecrets(configuration, scope, name, target.url);
    const message = `No secret is stored for this host to take the place of ${URL_MASK}. Type it again.`;
    if (url) target.url = url;
    else errors.push({ path: "url", message });
  }
  const events = checkEvents(parsing, target, stored);
  errors.push(...events.errors, ...removalErrors(target));
  if (isTable(input)) errors.push(...headerErrors(input.headers), ...laneErrors(target, input));

  const placed = ({ path, message }: FieldError): EditFault => ({ scope, name, index, field: path, message });
  found.faults.push(...errors.map(placed));
  found.warnings.push(...events.warnings.map(placed).map(sentenceOf));
  return target;
}

/** Fills in a masked URL from the one in force at the scope. A secret never goes to another host by itself. */
function withKeptSecrets(configuration: Configuration, scope: Scope, name: string, masked: string): string | undefined {
  const { url = "", url_env, format } = resolutionOf(configuration, scope).outcomes.get(name)?.target ?? {};
  if (url_env || originOf(url) !== originOf(masked)) return undefined;
  if (masked === maskUrl(url, format)) return url;
  const filled = unmaskUrl(masked, url, format);
  return filled.includes(URL_MASK) ? undefined : filled;
}

function headerErrors(headers: unknown): FieldError[] {
  const seen = new Set<string>();
  for (const name of isTable(headers) ? Object.keys(headers) : []) {
    // Parsing leaves this name out without a word.
    if (name === "__proto__") return [{ path: `headers.${name}`, message: "Give this header another name." }];
    if (seen.has(name.toLowerCase())) {
      return [{ path: `headers.${name}`, message: "This header is set twice, in different letter case. Keep one." }];
    }
    seen.add(name.toLowerCase());
  }
  return [];
}

function removalErrors(target: Target): FieldError[] {
  return (target.fields_remove ?? [])
    .filter((name) => target[name] !== undefined)
    .map((name) => ({ path: name, message: "This is set, and also listed in fields_remove. Keep one of the two." }));
}

function laneErrors(target: Target, input: Record<string, unknown>): FieldError[] {
  if (target.url && target.url_env) return [{ path: "url_env", message: "Set only one of url and url_env." }];
  if (setsUrl(input)) return [];
  return FIELD_LIST.filter(
    ({ name, kind }) => kind === "lane" && (target[name] !== undefined || removes(target, name)),
  ).map(({ name }) => ({
    path: name,
    message: "This belongs to the queue, so set it at the level that sets the url, or give this level its own url.",
  }));
}

/**
 * The names and patterns that match no known type. With `takesNewEvents`, as for a file that may be written for a newer
 * producer, such a name is only a warning, unless it looks like a typo. What is stored already is not judged again.
 */
function checkEvents(
  { configuration, takesNewEvents }: Parsing,
  target: Target,
  stored?: Target,
): Record<"errors" | "warnings", FieldError[]> {
  const known = knownPatterns(configuration);
  const accepted = new Set(EVENT_LISTS.flatMap((field) => stored?.[field] ?? []));
  const errors: FieldError[] = [];
  const warnings: FieldError[] = [];
  for (const field of EVENT_LISTS) {
    for (const [position, pattern] of (target[field] ?? []).entries()) {
      if (accepted.has(pattern) || known.has(pattern)) continue;
      // A sender's types are not known before it sends them.
      if (isOfSource(configuration, pattern) && !/[\s,A-Z]/.test(pattern)) continue;
      const needsName = (type: string): boolean => field !== "events_remove" && isOfSource(configuration, type);
      if ([...knownTypes(configuration)].some((type) => reaches(pattern, type, needsName(type)))) continue;
      const path = `${field}.${position}`;
      const meant = [...known].find((other) => isTypoOf(pattern, other));
      // A comma or a space means that a list was written as one name.
      if (takesNewEvents && !meant && !/[\s,?[]/.test(pattern)) {
        const own = known.has(`tierhook.${pattern}`) ? ` Tierhook's own is "tierhook.${pattern}".` : "";
        warnings.push({ path, message: `"${pattern}" matches no event that is known yet.${own}` });
        continue;
      }
      const hint = `Did you mean "${meant ?? nearest(pattern, [...known])}"? If it is a type of your own, add it to the event types.`;
      errors.push({ path, message: `"${pattern}" matches no known event. ${hint}` });
    }
  }
  return { errors, warnings };
}

/** Letter case aside: one character more, less or wrong, or two neighbours swapped. */
function isTypoOf(typed: string, known: string): boolean {
  const [one, other] = [typed.toLowerCase(), known.toLowerCase()];
  if (Math.abs(one.length - other.length) > 1) return false;
  const at = one.split("").findIndex((letter, index) => letter !== other[index]);
  const swapped = one.slice(0, at) + one.charAt(at + 1) + one.charAt(at) + one.slice(at + 2);
  return swapped === other || distance(one, other) <= 1;
}
