import type { FieldError } from "@/lib/base/errors";
import type { Configuration } from "@/lib/config/configuration";
import { type Watch, type WatchSettings, watchSettingsSchema } from "@/lib/config/watches";
import { parseMembers, under } from "../problems";
import { scheduleErrors, watchNamed, withSettings, withWatches } from "../watches";
import { coerce } from "./coerce";

/** The good ones of a file's `[[watches]]`. What is wrong with the others is added to `errors`. */
export function readWatches(tables: unknown[], errors: FieldError[]): WatchSettings[] {
  const watches = new Map<string, WatchSettings>();
  for (const [index, table] of tables.entries()) {
    const parsed = parseMembers(watchSettingsSchema, coerce(watchSettingsSchema, table));
    const settings = parsed.value as WatchSettings;
    const found = parsed.errors.length > 0 ? parsed.errors : scheduleErrors(settings);
    if (found.length === 0 && watches.has(settings.name)) {
      found.push({ path: "name", message: `Two watches are named "${settings.name}".` });
    }
    if (found.length === 0) watches.set(settings.name, settings);
    errors.push(...under(`watches.${index}`, found).map(withPath));
  }
  return [...watches.values()];
}

function withPath({ path, message }: FieldError): FieldError {
  return { path, message: `${path}: ${message}` };
}

/** Adds the file's watches, and replaces those of the same name. */
export function addWatches(configuration: Configuration, inFile: WatchSettings[]): Configuration {
  const planned = inFile.map((settings) => withSettings(watchNamed(configuration, settings.name), settings));
  return withWatches(configuration, planned);
}

/** The managed file owns the watches that it has, and one that it no longer has is deleted. */
export function manageWatches({ watches }: Configuration, inFile: WatchSettings[]): Configuration["watches"] {
  const names = new Set(inFile.map(({ name }) => name));
  const kept = [...watches.values()].filter(({ managed, settings }) => !managed || names.has(settings.name));
  return new Map(kept.map((watch) => byId(ownedBy(watch, names.has(watch.settings.name)))));
}

export function releaseWatches({ watches }: Configuration): Configuration["watches"] {
  return new Map([...watches.values()].map((watch) => byId(ownedBy(watch, false))));
}

function ownedBy(watch: Watch, managed: boolean): Watch {
  return watch.managed === managed ? watch : { ...watch, managed };
}

function byId(watch: Watch): [string, Watch] {
  return [watch.id, watch];
}
