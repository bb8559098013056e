// What a change of a source makes of the configuration.

import { randomBytes, randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { type FieldError, invalid, TierhookError } from "@/lib/base/errors";
import { line } from "@/lib/base/text";
import { type Configuration, hasScope, knownTypes, labelOf, requireSource } from "@/lib/config/configuration";
import { withAllTargets, withComparisons } from "@/lib/config/edits";
import { PATTERN_LISTS, type Target } from "@/lib/config/fields";
import { keyIn, SOURCE_LEVELS, type Source, withKeyFromVariable } from "@/lib/config/sources";
import { newWatchSchema, type WatchPatch } from "@/lib/config/watches";
import { prefixOf } from "@/lib/events/patterns";
import { scopeSchema } from "@/lib/events/schemas";
import { parseCondition } from "@/lib/payload/liquid/parse-condition";
import { jobOf } from "@/lib/policy/watch";
import { KIND_NAMES, KINDS } from "@/lib/sources";
import { isOwnVariable, VARIABLE_NAME } from "@/lib/transport/secrets";
import { type NamedKind, withNamed, withoutNulls } from "./named";
import type { Plan } from "./review";
import { WATCHES, withAwaited } from "./watches";

const OLD_KEY_MS = 24 * 3600_000;
const ENDED_KEYS = 10;

const name = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_-]{0,31}$/, "Write up to 32 of a-z, 0-9, _ and -, such as grafana.")
  .describe("Its events have the type `<name>.<the sender's type>`.");

const variable = line(256)
  .regex(VARIABLE_NAME, "Write the name of an environment variable, such as GITHUB_SECRET.")
  .refine((text) => !isOwnVariable(text), "This variable is one of Tierhook's own. Use another.");

const sourceSettingsSchema = z.strictObject({
  name,
  kind: z.enum(KIND_NAMES),
  key_env: variable.nullish().describe("The web process's variable that holds the key of its address."),
  secret: line(1024).regex(/\S/, "This is blank.").nullish().describe("What the sender signs with. `null` removes it."),
  secret_env: variable.nullish().describe("The web process's variable that holds the secret."),
  level: z
    .enum(SOURCE_LEVELS)
    .nullish()
    .describe("Of a message of free text that states none. With `urgent`, all of its bad news is urgent."),
  scope: scopeSchema.nullish(),
  enabled: z.boolean().optional(),
});

/** The marks stand for what an export leaves out. */
const tableSchema = sourceSettingsSchema.extend({
  key_set: z.boolean().optional(),
  secret_set: z.boolean().optional(),
});
type SourceTable = z.output<typeof tableSchema>;

const scheduleSchema = newWatchSchema.pick({ every_seconds: true, cron: true, time_zone: true, grace_seconds: true });

/** With a schedule, a ping source gets a watch of its name, and so is a job. */
export const newSourceSchema = sourceSettingsSchema.extend(scheduleSchema.shape);
export const sourcePatchSchema = newSourceSchema.partial();
type SourcePatch = z.output<typeof sourcePatchSchema>;

export const SOURCES: NamedKind<Source, SourcePatch, SourceTable> = {
  noun: "source",
  list: "sources",
  tableSchema,
  nameOf: ({ name }) => name,
  tableOf,
  require: requireSource,
  withPatch,
  planTable,
  planDeletion,
};

function tableOf({ name, kind, key_env, secret, secret_env, level, scope, enabled }: Source): object {
  return {
    name,
    kind,
    ...(key_env ? { key_env } : { key_set: true }),
    ...(secret && { secret_set: true }),
    ...(secret_env && { secret_env }),
    ...(level && { level }),
    ...(scope !== "global" && { scope }),
    ...(!enabled && { enabled }),
  };
}

function withPatch(configuration: Configuration, was: Source | undefined, patch: SourcePatch): Configuration {
  const source = patchedSource(was, sourceSettingsSchema.partial().strip().parse(patch));
  if (source.name !== was?.name && configuration.sources.has(source.name)) {
    throw new TierhookError("already_exists", `The source ${source.name} exists already.`);
  }
  const errors = sourceErrors(configuration, source, was);
  if (source.scope !== was?.scope && !hasScope(configuration, source.scope)) {
    errors.push({ path: "scope", message: `There is no ${source.scope.replace(":", " ")}. Add it first.` });
  }
  if (errors.length > 0) throw invalid(errors);
  const freed = was && was.name !== source.name ? withNewName(configuration, was.name, source.name) : configuration;
  return withSchedule(withNamed(freed, source), source, scheduleSchema.strip().parse(patch));
}

/** A source that is there keeps its address, and its secret unless the file has another. */
function planTable(configuration: Configuration, was: Source | undefined, table: SourceTable): Plan {
  const { key_set, secret_set, ...given } = table;
  const { name, key_env } = given;
  const removed = secret_set === false && { secret: null };
  const source = patchedSource(was, { key_env: null, level: null, scope: null, enabled: true, ...removed, ...given });
  const errors = sourceErrors(configuration, source, was);
  if (secret_set && !source.secret && !given.secret_env) {
    errors.push({ path: "secret", message: "secret_set is true, but none is stored here. Set secret or secret_env." });
  }
  const fault = key_env && keyIn(key_env).fault;
  const remarks = [
    fault && `has no address. ${fault}`,
    !fault && was && was.key !== source.key && "gets a new address. Tell its sender.",
    key_set && !key_env && !was && "is new here, and so is its address. Tell its sender.",
    !hasScope(configuration, source.scope) && `adds ${source.scope}, which is not known yet.`,
  ];
  const warnings = remarks.filter(Boolean).map((remark) => `The source ${name} ${remark}`);
  return { after: withNamed(configuration, source), errors, warnings };
}

/** Makes, changes or deletes the watch that makes the source a job. */
function withSchedule(configuration: Configuration, { name, kind }: Source, schedule: WatchPatch): Configuration {
  const [watch] = [...configuration.watches.values()]
    .filter(({ settings }) => jobOf(configuration, settings)?.name === name)
    .sort((one, other) => (one.settings.name < other.settings.name ? -1 : 1));
  const isEnded = schedule.cron === null && schedule.every_seconds === null;
  if (watch && isEnded) return WATCHES.planDeletion(configuration, watch).after;
  if (watch) return WATCHES.withPatch(configuration, watch, schedule);
  const [path] = Object.entries(schedule).find(([, value]) => value !== null) ?? [];
  if (!path) return configuration;
  if (kind !== "ping")
    throw invalid([{ path, message: "Only a ping source has a schedule. Add a watch for this one." }]);
  return WATCHES.withPatch(configuration, undefined, { name, events: [`${name}.*`], ...schedule });
}

const newKey = (): string => randomBytes(16).toString("hex");

/** The old keys once the present one is replaced. Some that have ended stay, so that their senders' refusals name the source. */
function oldKeysOf({ key, old_keys }: Source, atOnce = false): Source["old_keys"] {
  const now = Date.now();
  const old = [...old_keys, { key, until: now + OLD_KEY_MS }].map((one) => (atOnce ? { ...one, until: 0 } : one));
  return old.filter(({ until }, index) => until > now || index >= old.length - ENDED_KEYS);
}

export function withNewKey(configuration: Configuration, source: Source, atOnce: boolean): Configuration {
  // An address from before it had the variable can still be ended.
  if (source.key_env && !(atOnce && source.old_keys.some(({ until }) => until > Date.now()))) {
    const message = `Its key is in ${source.key_env}. Put a new one there and start Tierhook again.`;
    throw invalid([{ path: "key_env", message }]);
  }
  const rotated = withKeyFromVariable({ ...source, key: newKey(), old_keys: oldKeysOf(source, atOnce) });
  return withNamed(configuration, rotated);
}

function patchedSource(was: Source | undefined, patch: SourcePatch): Source {
  const base = was ?? { id: randomUUID(), key: newKey(), old_keys: [], enabled: true, managed: false };
  // A new secret replaces the variable, and the other way round.
  const replaced = { ...(patch.secret && { secret_env: null }), ...(patch.secret_env && { secret: null }) };
  const source = { scope: "global", ...withoutNulls({ ...base, ...replaced, ...patch }) } as Source;
  if (!source.key_env || source.key_env === was?.key_env) return source;
  return withKeyFromVariable({ ...source, old_keys: was ? oldKeysOf(was) : [] });
}

/** What speaks against `source`, which is new or takes the place of `was`. */
function sourceErrors(configuration: Configuration, source: Source, was?: Source): FieldError[] {
  const errors: FieldError[] = [];
  const { name, kind, key, key_env, secret, secret_env } = source;
  // Targets that get such a type through `*` would lose it, and a sender could pass its events off as a producer's.
  const taken = name !== was?.name && [...knownTypes(configuration)].find((type) => type.startsWith(`${name}.`));
  if (taken) errors.push({ path: "name", message: `The event type ${taken} begins with this name. Choose another.` });
  if (secret && secret_env) errors.push({ path: "secret", message: "Set only one of secret and secret_env." });
  if ((secret || secret_env) && !KINDS[kind].secret) {
    const message = `The kind ${kind} checks no secret: its address alone lets a sender in. Remove this.`;
    errors.push({ path: secret ? "secret" : "secret_env", message });
  }
  if (key_env && key_env !== was?.key_env) {
    // As with a target's variable, one that is not set yet may be before the next start.
    const { fault } = keyIn(key_env);
    if (fault && process.env[key_env]) errors.push({ path: "key_env", message: fault });
    const twin = [...configuration.sources.values()].find(
      (other) => other.id !== source.id && (other.key_env === key_env || other.key.toLowerCase() === key.toLowerCase()),
    );
    if (twin) errors.push({ path: "key_env", message: `The source ${twin.name} has this key. Each needs its own.` });
  }
  return errors;
}

/** It warns of the conditions and watches that a rename would carry along, and that outlast a deletion. */
function planDeletion(configuration: Configuration, { name }: Source): Plan {
  const isOwn = (pattern: string): boolean => prefixOf(pattern) === name;
  const isAboutIt = ({ when, when_events = [] }: Target): boolean =>
    when_events.some(isOwn) ||
    (when ? parseCondition(when) : []).some(({ comparison: one }) => one && sourceIn(one.path, one.text) === name);
  const ofTargets = [...configuration.blocks].flatMap(([scope, { targets = [] }]) =>
    targets.filter(isAboutIt).map((one) => `At ${labelOf(configuration, scope)}, "${one.name}" has a condition on`),
  );
  const ofWatches = [...configuration.watches.values()]
    .filter(({ managed, settings: { events } }) => events.some(isOwn) && (managed || !events.every(isOwn)))
    .map(({ settings }) => `The watch "${settings.name}" waits for`);
  const warnings = [...ofTargets, ...ofWatches].map(
    (what) => `${what} events of ${name}, which will not come any more.`,
  );
  return { after: withNameFreed(configuration, name), warnings };
}

/** The source that a condition names when it compares this variable with this text. */
function sourceIn(variable: string, text: string): string | undefined {
  if (variable === "source.app") return text;
  return variable === "event" || variable === "type" ? prefixOf(text) : undefined;
}

/** The patterns of targets and watches follow the new name, and so do conditions. */
function withNewName(configuration: Configuration, from: string, to: string): Configuration {
  const followed = withNameFreed(configuration, from, to);
  return withComparisons(followed, (variable, text) =>
    sourceIn(variable, text) === from ? to + text.slice(from.length) : text,
  );
}

/**
 * Takes a source off its name. Its patterns get the new name. With none they go, and so do the watches that had no
 * others, but what the managed file says stays. Its types go too, or no other source could have the name.
 */
function withNameFreed(configuration: Configuration, name: string, newName?: string): Configuration {
  const followed = (pattern: string): string[] => {
    if (prefixOf(pattern) !== name) return [pattern];
    return newName ? [newName + pattern.slice(name.length)] : [];
  };
  const isReached = (isManaged: boolean): boolean => newName !== undefined || !isManaged;
  const sources = new Map([...configuration.sources].filter(([other]) => other !== name));
  const eventTypes = new Map([...configuration.eventTypes].filter(([type]) => prefixOf(type) !== name));
  const after = withAwaited({ ...configuration, sources, eventTypes }, ({ managed, settings: { events } }) =>
    isReached(managed) ? events.flatMap(followed) : events,
  );
  return withAllTargets(after, (scope) => isReached(after.managed.has(scope)), withPatterns(followed));
}

function withPatterns(replace: (pattern: string) => string[]): (target: Target) => Target {
  return (target) => {
    const lists = PATTERN_LISTS.flatMap((list) => {
      const [was, is] = [target[list], target[list]?.flatMap(replace)];
      // Without `when_events` a condition would test every event, so that list is never emptied.
      return isDeepStrictEqual(was, is) || (list === "when_events" && !is?.length) ? [] : [[list, [...new Set(is)]]];
    });
    return { ...target, ...Object.fromEntries(lists) };
  };
}
