import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Role } from "@/lib/base/roles";
import type { Scope } from "@/lib/events/scope";
import { labelOf, requireScope } from "./configuration";
import { defaultsSchema, removes, type Target, targetSchema } from "./fields";
import { holdSchema, holdsOn, type Standing, toldSchema, wouldTell } from "./holds";
import { maskDefaults, maskTarget } from "./mask";
import { placeOf } from "./place";
import { type ResolvedTarget, resolveLevels, resolveScope } from "./resolve";
import { type Asked, routeType } from "./route-event";
import { effectiveSchema } from "./views";

const stepSchema = z.object({
  scope: z.string(),
  action: z.enum(["absent", "defines", "inherits", "overrides", "disables", "enables"]),
  summary: z.string().describe("What the level did, in a few words."),
  set: targetSchema.nullable().describe("The level's own entry for the target."),
  from_defaults: z.array(z.string()).describe("The fields that the level's `defaults` gave it."),
});
type Step = z.output<typeof stepSchema>;

export const explanationSchema = z
  .object({
    scope: z.string(),
    levels: z.array(
      z.object({
        scope: z.string(),
        label: z.string(),
        managed: z.boolean(),
        enabled: z.boolean().nullable().describe("The block's own switch, if it sets one."),
        defaults: defaultsSchema,
      }),
    ),
    targets: z.array(
      z.object({
        name: z.string(),
        dropped: z.string().nullable().describe("Why it does not fire."),
        steps: z.array(stepSchema).describe("One for each of `levels`."),
        effective: effectiveSchema,
      }),
    ),
    holds: z.array(holdSchema).describe("For the targets that fire, or with `event` for those that it goes to."),
    warnings: z.array(z.string()),
    event: z
      .object({
        type: z.string(),
        told: toldSchema,
        targets: z.array(effectiveSchema).describe("Whom the levels choose. See `holds` too."),
        passed_over: z.array(z.object({ name: z.string(), reason: z.string() })),
        notes: z.array(z.string()),
      })
      .nullable(),
  })
  .meta({ id: "ScopeExplanation", description: "What each level did to each target." });
export type ScopeExplanation = z.output<typeof explanationSchema>;

/** Pure, so it also serves a configuration that was read from a file. With `asked`, also who would get such an event. */
export function explainScope(standing: Standing, scope: Scope, role: Role, asked?: Asked): ScopeExplanation {
  const { configuration } = standing;
  requireScope(configuration, scope);
  const { targets: firing, warnings } = resolveScope(configuration, scope);
  const route = asked && routeType(configuration, scope, asked);
  const { scopes } = placeOf(configuration, scope);
  const stages = scopes.map((level, depth) => ({
    scope: level,
    entries: new Map(configuration.blocks.get(level)?.targets?.map((entry) => [entry.name, entry])),
    outcomes: resolveLevels(configuration, scopes.slice(0, depth + 1)).outcomes,
  }));
  return {
    scope,
    levels: scopes.map((level) => {
      const { enabled = null, defaults = {} } = configuration.blocks.get(level) ?? {};
      const managed = configuration.managed.has(level);
      return {
        scope: level,
        label: labelOf(configuration, level),
        managed,
        enabled,
        defaults: maskDefaults(defaults, role),
      };
    }),
    targets: [...resolveLevels(configuration, scopes).outcomes].map(([name, { target, dropped }]) => ({
      name,
      dropped: dropped?.reason ?? null,
      steps: stages.map(({ scope: level, entries, outcomes }, depth) => {
        const entry = entries.get(name);
        const step = stepOf(level, entry, stages[depth - 1]?.outcomes.get(name), outcomes.get(name));
        return {
          scope: level,
          ...step,
          set: entry ? maskTarget(entry, role, outcomes.get(name)?.target.format) : null,
        };
      }),
      effective: maskTarget(target, role),
    })),
    holds: holdsOn(standing, scope, route?.targets ?? firing, asked),
    warnings,
    event: route
      ? {
          type: asked.type,
          told: wouldTell(standing, scope, route.targets, asked),
          targets: route.targets.map((target) => maskTarget(target, role)),
          passed_over: route.passed_over,
          notes: route.notes,
        }
      : null,
  };
}

function stepOf(
  scope: Scope,
  entry?: Target,
  above?: ResolvedTarget,
  here?: ResolvedTarget,
): Omit<Step, "scope" | "set"> {
  if (!here) return { action: "absent", summary: "not defined yet", from_defaults: [] };
  const { sources } = here.target;
  const from_defaults = Object.keys(defaultsSchema.shape).filter(
    (field) => sources[field] === scope && !(entry && (field in entry || removes(entry, field))),
  );
  const [wasOff, isOff] = [above, here].map((outcome) => outcome?.dropped?.cause === "disabled");
  const switched = isOff === wasOff ? undefined : isOff ? "disables" : "enables";
  const {
    name: _name,
    define: _define,
    events,
    events_add,
    events_remove,
    headers_remove,
    fields_remove,
    ...rest
  } = entry ?? {};
  const fields = Object.keys(rest).filter((field) => !(switched && field === "enabled"));
  const changedByDefaults = from_defaults.filter(
    (field) => !isDeepStrictEqual(Reflect.get(here.target, field), above && Reflect.get(above.target, field)),
  );

  const deeds = [
    !above && "defines it",
    switched && (isOff ? "switches it off" : "switches it on"),
    events && `events: ${events.join(", ") || "none"}`,
    events_add?.length && `adds ${events_add.join(", ")}`,
    events_remove?.length && `removes ${events_remove.join(", ")}`,
    fields.length > 0 && `sets ${fields.join(", ")}`,
    fields_remove?.length && `does without ${fields_remove.join(", ")}`,
    headers_remove?.length && `removes header ${headers_remove.join(", ")}`,
    above && changedByDefaults.length > 0 && `defaults give ${changedByDefaults.join(", ")}`,
  ].filter(Boolean);
  const action = above ? (switched ?? (deeds.length > 0 ? "overrides" : "inherits")) : "defines";
  return { action, summary: deeds.join("; ") || "inherits", from_defaults };
}
