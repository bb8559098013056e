import { CATALOGUE } from "@/lib/events/catalogue/catalogue";
import { covers, EVERYTHING } from "@/lib/events/patterns";
import { type Configuration, isOfSource, perConfiguration } from "./configuration";

/** The catalogue, the types seen at ingest and those a user added. */
export const knownTypes = perConfiguration(
  ({ eventTypes }): ReadonlySet<string> => new Set([...CATALOGUE.map(({ type }) => type), ...eventTypes.keys()]),
);

export function isKnownType(configuration: Configuration, type: string): boolean {
  return knownTypes(configuration).has(type);
}

/** The known types, and the usual patterns for them. */
export const knownPatterns = perConfiguration((configuration): ReadonlySet<string> => {
  const types = [...knownTypes(configuration)];
  const patterns = types
    .filter((type) => !isOfSource(configuration, type))
    .flatMap((type) =>
      [...type.matchAll(/\./g)]
        .flatMap(({ index }) => [`${type.slice(0, index)}.*`, `*${type.slice(index)}`])
        .filter((pattern) => covers(pattern, type)),
    );
  const ofSources = [...configuration.sources.keys()].map((name) => `${name}.*`);
  return new Set([...types, ...patterns, ...ofSources, "*", EVERYTHING]);
});
