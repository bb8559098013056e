import type { FieldError } from "@/lib/base/errors";
import { type Configuration, hasScope } from "@/lib/config/configuration";
import type { Source } from "@/lib/config/sources";
import { under } from "../problems";
import { blankSource, patched, sourceErrors, withoutSource, withSource } from "./plan";
import type { SourceTable } from "./schemas";

/** A source as an export, a diff and the audit log show it: with marks in place of its key and its secret. */
export function sourceTable({ name, kind, secret, secret_env, level, scope, enabled }: Source): SourceTable {
  return {
    name,
    kind,
    key_set: true,
    ...(secret && { secret_set: true }),
    ...(secret_env && { secret_env }),
    ...(level && { level }),
    ...(scope !== "global" && { scope }),
    ...(!enabled && { enabled }),
  };
}

/** Adds and updates a file's sources. One that is there keeps its address, and its secret unless the file has another. */
export function planSources(
  configuration: Configuration,
  tables: (SourceTable & { path: string })[],
): { after: Configuration; errors: FieldError[]; warnings: string[] } {
  const plan = { after: configuration, errors: [] as FieldError[], warnings: [] as string[] };
  const seen = new Set<string>();
  for (const { path, key_set, secret_set, ...given } of tables) {
    const { name } = given;
    const was = configuration.sources.get(name);
    const removed = secret_set === false && { secret: given.secret ?? null };
    const source = patched(was ?? blankSource(given), {
      level: null,
      scope: null,
      enabled: true,
      ...given,
      ...removed,
    });
    const errors = sourceErrors(plan.after, source, was);
    if (seen.has(name)) errors.push({ path: "name", message: "The file lists this source twice. Keep one." });
    if (secret_set && !source.secret && !given.secret_env) {
      errors.push({
        path: "secret",
        message: "secret_set is true, but none is stored here. Set secret or secret_env.",
      });
    }
    seen.add(name);
    const named = errors.map((error) => ({ ...error, message: `Source "${name}": ${error.message}` }));
    plan.errors.push(...under(path, named));
    if (key_set && !was) plan.warnings.push(`The source ${name} is new here, and so is its address. Tell its sender.`);
    if (!hasScope(configuration, source.scope))
      plan.warnings.push(`The source ${name} adds ${source.scope}, which is not known yet.`);
    plan.after = withSource(plan.after, source);
  }
  return plan;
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
