// Sources and watches in a TOML file, and the ones that TIERHOOK_CONFIG_FILE owns. Both go by their names.
import { z } from "zod";
import { type FieldError, TierhookError } from "@/lib/base/errors";
import { type Configuration, hasScope } from "@/lib/config/configuration";
import { keyIn, type Source } from "@/lib/config/sources";
import { type Watch, type WatchSettings, watchSettingsSchema } from "@/lib/config/watches";
import { refuseIfManaged } from "../change";
import { parseMembers, under } from "../problems";
import { coerce } from "../toml/coerce";
import { scheduleErrors, watchNamed, withoutWatches, withSettings, withWatches } from "../watches";
import { patchedSource, sourceErrors, sourceSettingsSchema, withoutSource, withSource } from "./plan";

/** The marks stand for what an export leaves out. */
const sourceTableSchema = sourceSettingsSchema.extend({
  key_set: z.boolean().optional(),
  secret_set: z.boolean().optional(),
});

/** A file's `[[sources]]` and `[[watches]]`, each with its place in it. */
export interface NamedTables {
  sources: (z.output<typeof sourceTableSchema> & { path: string })[];
  watches: (WatchSettings & { path: string })[];
}

/** The good ones. What is wrong with the others is added to `errors`. */
export function readNamedTables(
  document: { sources?: unknown[]; watches?: unknown[] } | null,
  errors: FieldError[],
): NamedTables {
  function read<Kind extends keyof NamedTables>(kind: Kind, schema: z.ZodObject): NamedTables[Kind] {
    const good = new Map<unknown, object>();
    for (const [index, table] of (document?.[kind] ?? []).entries()) {
      // These tables are Tierhook's alone, so an unknown key is a mistake: a misspelt secret would check nothing.
      const { value, errors: found } = parseMembers(schema, coerce(schema, table));
      if (good.has(value.name)) found.push({ path: "name", message: "The file lists this name twice. Keep one." });
      const path = `${kind}.${index}`;
      errors.push(...located(path, value.name, found));
      if (found.length === 0) good.set(value.name, { ...value, path });
    }
    return [...good.values()] as NamedTables[Kind];
  }
  return { sources: read("sources", sourceTableSchema), watches: read("watches", watchSettingsSchema) };
}

function located(table: string, name: unknown, errors: FieldError[]): FieldError[] {
  const named = name ? ` of "${name}"` : "";
  return under(table, errors).map(({ path, message }) => ({ path, message: `${path}${named}: ${message}` }));
}

/**
 * Adds the file's sources and watches, and replaces those of the same name. A source that is there keeps its address,
 * and its secret unless the file has another.
 */
export function planNamedTables(
  configuration: Configuration,
  { sources, watches }: NamedTables,
): { after: Configuration; errors: FieldError[]; warnings: string[] } {
  let after = configuration;
  const errors: FieldError[] = [];
  const warnings: string[] = [];
  for (const { path, key_set, secret_set, ...given } of sources) {
    const { name, key_env } = given;
    const was = configuration.sources.get(name);
    const removed = secret_set === false && { secret: null };
    const source = patchedSource(was, { key_env: null, level: null, scope: null, enabled: true, ...removed, ...given });
    const found = sourceErrors(after, source, was);
    if (secret_set && !source.secret && !given.secret_env) {
      found.push({ path: "secret", message: "secret_set is true, but none is stored here. Set secret or secret_env." });
    }
    errors.push(...located(path, name, found));
    const fault = key_env && keyIn(key_env).fault;
    if (fault) warnings.push(`The source ${name} has no address. ${fault}`);
    else if (was && was.key !== source.key) warnings.push(`The source ${name} gets a new address. Tell its sender.`);
    if (key_set && !key_env && !was)
      warnings.push(`The source ${name} is new here, and so is its address. Tell its sender.`);
    if (!hasScope(configuration, source.scope))
      warnings.push(`The source ${name} adds ${source.scope}, which is not known yet.`);
    after = withSource(after, source);
  }
  const planned = watches.map(({ path, ...settings }) => {
    errors.push(...located(path, settings.name, scheduleErrors(settings)));
    return withSettings(watchNamed(configuration, settings.name), settings);
  });
  return { after: withWatches(after, planned), errors, warnings };
}

/** The managed file owns those that it has, and one that it no longer has is deleted. */
export function withManagedTables(configuration: Configuration, file: NamedTables): Configuration {
  const [sources, watches] = [file.sources, file.watches].map((tables) => new Set(tables.map(({ name }) => name)));
  const isInFile = (one: Source | Watch): boolean => Boolean(("settings" in one ? watches : sources)?.has(nameOf(one)));
  const isDropped = (one: Source | Watch): boolean => one.managed && !isInFile(one);
  const owned = ownedIf(configuration, (one) => one.managed || isInFile(one));
  const kept = withoutWatches(owned, [...owned.watches.values()].filter(isDropped));
  return [...owned.sources.values()].filter(isDropped).reduce((after, { name }) => withoutSource(after, name), kept);
}

export function withReleasedTables(configuration: Configuration): Configuration {
  return ownedIf(configuration, () => false);
}

function ownedIf(configuration: Configuration, isOwned: (one: Source | Watch) => boolean): Configuration {
  const marked = <One extends Source | Watch>(all: ReadonlyMap<string, One>): Map<string, One> =>
    new Map(
      [...all].map(([key, one]) => [key, one.managed === isOwned(one) ? one : { ...one, managed: !one.managed }]),
    );
  return { ...configuration, sources: marked(configuration.sources), watches: marked(configuration.watches) };
}

export function nameOf(one: Source | Watch): string {
  return "settings" in one ? one.settings.name : one.name;
}

/** Gives back one that the managed file does not own. */
export function refuseIfInFile<One extends Source | Watch>(one: One): One {
  if (!one.managed) return one;
  const which = "settings" in one ? `watch "${nameOf(one)}"` : `source ${nameOf(one)}`;
  throw new TierhookError(
    "managed",
    `The ${which} is managed by TIERHOOK_CONFIG_FILE. Edit that file and send SIGHUP.`,
  );
}

/** Refuses a change that reaches a level, a source or a watch that the managed file owns. */
export function refuseIfManagedChanged(before: Configuration, after: Configuration): void {
  for (const scope of before.managed) {
    if (after.blocks.get(scope) !== before.blocks.get(scope)) refuseIfManaged(before, scope);
  }
  for (const [name, source] of before.sources) if (after.sources.get(name) !== source) refuseIfInFile(source);
  for (const [id, watch] of before.watches) if (after.watches.get(id) !== watch) refuseIfInFile(watch);
}
