// A scope as REST and the CLI read it: what fires there, what it inherits, and what each level did.

import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Role } from "@/lib/base/roles";
import type { Scope } from "@/lib/events/scope";
import { type Configuration, labelOf, requireScope } from "./configuration";
import { entryAt } from "./edits";
import {
  defaultsSchema,
  derivedShape,
  type FieldName,
  inheritedShape,
  removes,
  type Target,
  targetSchema,
} from "./fields";
import { holdSchema, holdsOn, type Standing, toldSchema, wouldTell } from "./holds";
import { maskDefaults, maskTarget } from "./mask";
import { placeOf } from "./place";
import {
  blockSwitchOf,
  defaultOf,
  inheritedResolution,
  type ResolvedTarget,
  resolutionOf,
  resolveLevels,
  resolveScope,
} from "./resolve";
import { type Asked, routeType } from "./route-event";

const source = z.string().describe("A scope, or `default`.");

export const effectiveSchema = z
  .object({
    name: z.string(),
    ...inheritedShape,
    url: z.string().describe("Only its origin, unless an admin asks."),
    events: z.array(z.string()),
    ...derivedShape,
  })
  .meta({ id: "EffectiveTarget", description: "A target with every level merged and every default filled in." });
export type EffectiveView = z.output<typeof effectiveSchema>;

export const resolvedSchema = z
  .object({
    targets: z.array(effectiveSchema),
    dropped: z.array(z.object({ name: z.string(), reason: z.string() })),
    holds: z.array(holdSchema),
    warnings: z.array(z.string()),
  })
  .meta({ id: "Resolved" });
export type ResolvedView = z.output<typeof resolvedSchema>;

export function resolvedView(standing: Standing, scope: Scope, role: Role): ResolvedView {
  const { configuration } = standing;
  requireScope(configuration, scope);
  const { targets, ...rest } = resolveScope(configuration, scope);
  return {
    targets: targets.map((target) => maskTarget(target, role)),
    holds: holdsOn(standing, scope, targets),
    ...rest,
  };
}

export const inheritedSchema = z
  .object({
    enabled: z.boolean().describe("The block's own switch."),
    enabled_source: source,
    defaults: defaultsSchema.describe("What a new target here starts from, built-in defaults included."),
    default_sources: z.record(z.string(), source),
    targets: z.array(z.object({ target: effectiveSchema, dropped: z.string().nullable() })),
  })
  .meta({ id: "Inherited", description: "What a scope would have if it had no block." });
export type InheritedView = z.output<typeof inheritedSchema>;

export function inheritedView(configuration: Configuration, scope: Scope, role: Role): InheritedView {
  requireScope(configuration, scope);
  const { levels, outcomes } = inheritedResolution(configuration, scope);
  const blockSwitch = blockSwitchOf(levels);
  const offers = Object.keys(defaultsSchema.shape).map((field) => ({
    field,
    ...defaultOf(levels, field as FieldName),
  }));
  return {
    enabled: blockSwitch?.block.enabled ?? true,
    enabled_source: blockSwitch?.scope ?? "default",
    defaults: maskDefaults(Object.fromEntries(offers.map(({ field, value }) => [field, value])), role),
    default_sources: Object.fromEntries(offers.map(({ field, source }) => [field, source])),
    targets: [...outcomes.values()].map(({ target, dropped }) => ({
      target: maskTarget(target, role),
      dropped: dropped?.reason ?? null,
    })),
  };
}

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
  /** The target as the first `depth` levels leave it. */
  const upTo = (depth: number, name: string) => resolveLevels(configuration, scopes.slice(0, depth)).outcomes.get(name);
  return {
    scope,
    levels: scopes.map((level) => ({
      scope: level,
      label: labelOf(configuration, level),
      managed: configuration.managed.has(level),
      enabled: configuration.blocks.get(level)?.enabled ?? null,
      defaults: maskDefaults(configuration.blocks.get(level)?.defaults ?? {}, role),
    })),
    targets: [...resolutionOf(configuration, scope).outcomes].map(([name, { target, dropped }]) => ({
      name,
      dropped: dropped?.reason ?? null,
      steps: scopes.map((level, depth) =>
        stepOf(level, role, entryAt(configuration, level, name), upTo(depth, name), upTo(depth + 1, name)),
      ),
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

function stepOf(scope: Scope, role: Role, entry?: Target, above?: ResolvedTarget, here?: ResolvedTarget): Step {
  const set = entry ? maskTarget(entry, role, here?.target.format) : null;
  if (!here) return { scope, action: "absent", summary: "not defined yet", set, from_defaults: [] };
  const { sources } = here.target;
  const from_defaults = Object.keys(defaultsSchema.shape).filter(
    (field) => sources[field] === scope && !(entry && (field in entry || removes(entry, field))),
  );
  const [wasOff, isOff] = [above, here].map((outcome) => outcome?.dropped?.cause === "disabled");
  const switched = isOff !== wasOff && (isOff ? "disables" : "enables");
  const { events, events_add, events_remove, headers_remove, fields_remove } = entry ?? {};
  const fields = Object.keys(entry ?? {}).filter(
    (field) => field in inheritedShape && field !== "events" && !(switched && field === "enabled"),
  );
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
  const change = switched || (deeds.length > 0 ? "overrides" : "inherits");
  return { scope, action: above ? change : "defines", summary: deeds.join("; ") || "inherits", set, from_defaults };
}
