import { CATALOGUE } from "@/lib/catalogue/catalogue";
import { type Configuration, perConfiguration } from "./configuration";

/** The catalogue, the types seen at ingest and those a user added. */
export const knownTypes = perConfiguration(
  ({ eventTypes }): ReadonlySet<string> => new Set([...CATALOGUE.map(({ type }) => type), ...eventTypes.keys()]),
);

export function isKnownType(configuration: Configuration, type: string): boolean {
  return knownTypes(configuration).has(type);
}

/** Every name and pattern that matches a known type. */
export const knownPatterns = perConfiguration((configuration): ReadonlySet<string> => {
  const types = [...knownTypes(configuration)];
  const prefixes = types.flatMap((type) => [...type.matchAll(/\./g)].map(({ index }) => `${type.slice(0, index)}.*`));
  return new Set([...types, ...prefixes, "*"]);
});
