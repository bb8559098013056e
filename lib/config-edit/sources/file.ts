import type { Configuration } from "@/lib/config/configuration";
import { type NamedTables, planNamedTables } from "./named";
import { withoutSource, withSource } from "./plan";

export { sourceTable } from "@/lib/config/sources";

export function planSources(configuration: Configuration, sources: NamedTables["sources"]) {
  return planNamedTables(configuration, { sources, watches: [] });
}

/** Makes the named sources the managed ones. Those that were managed and are not named are deleted. */
export function withManagedSources(configuration: Configuration, names: string[]): Configuration {
  return [...configuration.sources.values()].reduce((after, source) => {
    if (names.includes(source.name)) return source.managed ? after : withSource(after, { ...source, managed: true });
    return source.managed ? withoutSource(after, source.name) : after;
  }, configuration);
}

export function withReleasedSources(configuration: Configuration): Configuration {
  const managed = [...configuration.sources.values()].filter((source) => source.managed);
  return managed.reduce((after, source) => withSource(after, { ...source, managed: false }), configuration);
}
