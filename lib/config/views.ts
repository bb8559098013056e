import { z } from "zod";
import type { Role } from "@/lib/base/roles";
import type { Scope } from "@/lib/events/scope";
import { type Configuration, requireScope } from "./configuration";
import { type Defaults, defaultsSchema, derivedShape, FIELD_LIST, inheritedShape } from "./fields";
import { holdSchema, holdsOn, type Standing } from "./holds";
import { maskDefaults, maskTarget } from "./mask";
import { blockSwitchOf, inheritedResolution, type Level, resolveScope } from "./resolve";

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
  return {
    enabled: blockSwitch?.block.enabled ?? true,
    enabled_source: blockSwitch?.scope ?? "default",
    ...defaultsIn(levels, role),
    targets: [...outcomes.values()].map(({ target, dropped }) => ({
      target: maskTarget(target, role),
      dropped: dropped?.reason ?? null,
    })),
  };
}

function defaultsIn(levels: Level[], role: Role): Pick<InheritedView, "defaults" | "default_sources"> {
  const defaults: Record<string, unknown> = {};
  const default_sources: Record<string, string> = {};
  for (const { name, default: builtIn } of FIELD_LIST.filter((field) => field.name in defaultsSchema.shape)) {
    const lowest = levels.findLast(({ block }) => block.defaults && name in block.defaults);
    defaults[name] = lowest?.block.defaults?.[name as keyof Defaults] ?? builtIn;
    default_sources[name] = lowest?.scope ?? "default";
  }
  return { defaults: maskDefaults(defaults, role), default_sources };
}
