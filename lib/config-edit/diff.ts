import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { memoize } from "@/lib/base/memoize";
import type { Role } from "@/lib/base/roles";
import { type Configuration, hasScope, labelOf, pairAt, scopesOf } from "@/lib/config/configuration";
import { changedKeys, entriesAt } from "@/lib/config/edits";
import { type Block, FIELDS, type FieldName, type Target } from "@/lib/config/fields";
import { formatAt, maskBlock, maskDefaults, maskTarget } from "@/lib/config/mask";
import { type Resolution, resolutionOf } from "@/lib/config/resolve";
import { pairScope, type Scope } from "@/lib/events/scope";
import { backlogCautions } from "./backlog";
import { cautionsOf, warningsOf } from "./cautions";
import { type Named, type NamedKind, namedIn } from "./named";
import type { Edit } from "./review";
import { SOURCES } from "./sources";
import { WATCHES } from "./watches";

const change = z.enum(["added", "removed", "changed"]);
const fieldChange = z
  .object({ field: z.string(), before: z.unknown(), after: z.unknown() })
  .describe("`null` is absent. Secrets are masked, so a changed one reads the same on both sides.");
const targetChange = z.object({ name: z.string(), change, fields: z.array(fieldChange) }).meta({ id: "TargetChange" });
const named = { scope: z.string(), label: z.string() };

export const diffSchema = z
  .object({
    changed: z.boolean(),
    renames: z
      .array(z.object({ scope: z.string(), from: z.string(), to: z.string() }))
      .optional()
      .describe("Targets with a new name and the same URL. They keep their ids, secrets, backlog and history."),
    levels: z
      .array(z.object({ ...named, change, fields: z.array(fieldChange), targets: z.array(targetChange) }))
      .describe("What is written: each scope whose record or block differs."),
    effects: z
      .array(z.object({ scopes: z.array(z.object(named)), targets: z.array(targetChange) }))
      .describe("What then fires differently. Scopes that change in the same way share an entry."),
    effects_left_out: z.int().optional().describe("How many more scopes change, when there are too many to list."),
    watches: z.array(targetChange).describe("The watches that are added, changed or removed."),
    event_types: z.array(z.string()).describe("The event types that are added."),
    sources: z.array(targetChange).describe("The sources that differ."),
    cautions: z
      .array(z.string())
      .describe(
        "What it costs: alerts that nobody gets any more, credentials that move or go, and in a dry run the backlog that becomes dead letters.",
      ),
    warnings: z.array(z.string()).describe("What is accepted, and may still be a mistake."),
  })
  .meta({ id: "ConfigDiff" });
export type Diff = z.output<typeof diffSchema>;
export type TargetChange = z.output<typeof targetChange>;
export type FieldChange = z.output<typeof fieldChange>;

/** Each pair with a target of its own repeats all that it inherits, so the list can grow as pairs times targets. */
const MOST_EFFECTS = 2000;

/** What the effects list of a new target: where it sends, what, and in which shape. */
const SUMMARY_FIELDS = [
  "url",
  "url_env",
  "events",
  "format",
  "min_level",
  "when",
  "when_events",
  "quiet_hours",
  "delay_seconds",
];

type Members = Record<string, unknown>;
type Mask = (target: Target) => Members;

/**
 * For admins: it shows header values, and URLs without their secrets. A renamed target is listed as that, and by its
 * new name where more of it changes.
 */
export async function diffOfEdit(ctx: Context, edit: Edit): Promise<Diff> {
  const { renames, renamed: before, after, warnings = [] } = edit;
  // Its next event brings a deleted account or pair back without a block, so that is what later events meet.
  const later = {
    ...after,
    accounts: new Map([...before.accounts, ...after.accounts]),
    pairs: new Map([...before.pairs, ...after.pairs]),
  };
  const ofBacklog = edit.dryRun ? await backlogCautions(ctx, before, after, edit.before) : [];
  return {
    changed: !isUnchanged(edit.before, after),
    ...(renames.length > 0 && { renames }),
    levels: changedScopes(before, after).map((scope) => ({
      scope,
      label: labelOf(hasScope(after, scope) ? after : before, scope),
      change: kindOf(hasScope(before, scope), hasScope(after, scope)),
      fields: fieldChanges(settingsAt(before, scope, "admin"), settingsAt(after, scope, "admin")),
      targets: targetChanges(
        entriesAt(before, scope),
        entriesAt(after, scope),
        maskAt(before, scope),
        maskAt(after, scope),
      ),
    })),
    event_types: addedTypes(before, after),
    sources: changedNamed(before, after, [SOURCES]).map(namedChange),
    watches: changedNamed(before, after, [WATCHES]).map(namedChange),
    ...effectsOf(before, later),
    cautions: [...ofBacklog, ...(await cautionsOf(ctx.db.sql, before, later))],
    warnings: [...warnings, ...warningsOf(before, after)],
  };
}

function maskAt(configuration: Configuration, scope: Scope): Mask {
  return (entry) => maskTarget(entry, "admin", formatAt(configuration, scope, entry.name));
}

function addedTypes(before: Configuration, after: Configuration): string[] {
  return changedKeys(before.eventTypes, after.eventTypes).filter((type) => after.eventTypes.has(type));
}

/** The sources and watches that differ, each as it was and as it is. */
export function changedNamed(
  before: Configuration,
  after: Configuration,
  kinds: NamedKind[] = [SOURCES, WATCHES],
): { kind: NamedKind; name: string; was?: Named; is?: Named }[] {
  return kinds.flatMap((kind) => {
    const [earlier, now] = [namedIn(before, kind), namedIn(after, kind)];
    return changedKeys(earlier, now).map((name) => ({ kind, name, was: earlier.get(name), is: now.get(name) }));
  });
}

function namedChange({ kind, name, was, is }: ReturnType<typeof changedNamed>[number]): TargetChange {
  const fields = fieldChanges(shownNamed(kind, was), shownNamed(kind, is));
  const [old, fresh] = [was, is].map((one) => one && "secret" in one && one.secret);
  if (old && fresh && old !== fresh) fields.push({ field: "secret", before: null, after: null });
  return { name, change: kindOf(was, is), fields };
}

function shownNamed(kind: NamedKind, one: Named | undefined): Members {
  return one ? { ...kind.tableOf(one), ...(one.managed && { managed: true }) } : {};
}

export function isUnchanged(before: Configuration, after: Configuration): boolean {
  const types = changedKeys(before.eventTypes, after.eventTypes);
  return [...changedScopes(before, after), ...changedNamed(before, after), ...types].length === 0;
}

/** Both sides of a change by scope, as a viewer may see them, without the targets that stay the same. */
export function auditedSides(before: Configuration, after: Configuration): { before: object; after: object } {
  const side = (own: Configuration, other: Configuration): Members => {
    const members: Members = {};
    for (const { kind, name, was } of changedNamed(own, other)) {
      if (was) members[`${kind.noun}:${name}`] = shownNamed(kind, was);
    }
    for (const scope of changedScopes(own, other).filter((one) => hasScope(own, one))) {
      const others = byName(entriesAt(other, scope));
      const targets = own.blocks.get(scope)?.targets?.filter((one) => !isDeepStrictEqual(one, others.get(one.name)));
      members[scope] = { ...settingsAt(own, scope, "viewer"), ...maskBlock({ targets }, "viewer") };
    }
    return members;
  };
  const types = addedTypes(before, after);
  return { before: side(before, after), after: { ...side(after, before), ...(types[0] && { event_types: types }) } };
}

export function changedScopes(before: Configuration, after: Configuration): Scope[] {
  const managed = [...before.managed, ...after.managed];
  const changed = [
    ...changedKeys(before.blocks, after.blocks),
    ...changedKeys(before.accounts, after.accounts),
    ...changedKeys(before.pairs, after.pairs).map(pairScope),
    ...managed.filter((scope) => before.managed.has(scope) !== after.managed.has(scope)),
  ];
  return [...new Set(changed)];
}

/** All that a scope says, apart from its targets. */
function settingsAt(configuration: Configuration, scope: Scope, role: Role): Members {
  const { targets: _targets, defaults = {}, ...switches }: Block = configuration.blocks.get(scope) ?? {};
  const record = configuration.accounts.get(scope) ?? pairAt(configuration, scope);
  return Object.fromEntries([
    ...Object.entries(record ?? {}).filter(([field, value]) => value && field !== "seq"),
    ...Object.entries(switches),
    ...Object.entries(maskDefaults(defaults, role)).map(([field, value]) => [`defaults.${field}`, value]),
    ...(configuration.managed.has(scope) ? [["managed", true]] : []),
  ]);
}

function effectsOf(before: Configuration, after: Configuration): Pick<Diff, "effects" | "effects_left_out"> {
  let listed = 0;
  let leftOut = 0;
  const groups = new Map<string, Diff["effects"][number]>();
  // Pairs share the resolutions and the targets that they inherit, so a thousand of them need few comparisons.
  const shown = memoize((target: Target) => maskTarget(target, "admin"));
  const effectOf = memoize((earlier: Resolution) =>
    memoize((now: Resolution) => {
      const targets = targetChanges(firingOnlyIn(earlier, now), firingOnlyIn(now, earlier), shown, shown).map(inBrief);
      return { key: JSON.stringify(targets), targets };
    }),
  );
  for (const scope of scopesOf(after)) {
    const [earlier, now] = [resolutionOf(before, scope), resolutionOf(after, scope)];
    if (earlier === now) continue;
    const effect = effectOf(earlier)(now);
    if (effect.targets.length === 0) continue;
    if (!groups.has(effect.key) && listed < MOST_EFFECTS) {
      groups.set(effect.key, { scopes: [], targets: effect.targets });
      listed += effect.targets.length;
    }
    const group = groups.get(effect.key);
    if (group) group.scopes.push({ scope, label: labelOf(after, scope) });
    else leftOut++;
  }
  return { effects: [...groups.values()], ...(leftOut > 0 && { effects_left_out: leftOut }) };
}

/** A target that starts firing would list every default too. One that stops does so alike, whatever it was. */
function inBrief(target: TargetChange): TargetChange {
  if (target.change === "changed") return target;
  if (target.change === "removed") return { ...target, fields: [] };
  const tells = ({ field, after }: FieldChange): boolean =>
    SUMMARY_FIELDS.includes(field) && after !== null && after !== FIELDS[field as FieldName].default;
  return { ...target, fields: target.fields.filter(tells) };
}

function firingOnlyIn(own: Resolution, other: Resolution): Target[] {
  const differing = [...own.outcomes].filter(([name, outcome]) => outcome !== other.outcomes.get(name));
  return differing.filter(([, { dropped }]) => !dropped).map(([, { target }]) => target);
}

function targetChanges(before: Target[], after: Target[], maskBefore: Mask, maskAfter: Mask): TargetChange[] {
  const [earlier, now] = [byName(before), byName(after)];
  return changedKeys(earlier, now).flatMap((name) => {
    const [was, is] = [earlier.get(name), now.get(name)];
    const compared = (target?: Target): Members => ({ ...target, name, sources: null });
    const fields = fieldChanges(compared(was), compared(is), was && maskBefore(was), is && maskAfter(is));
    return was && is && fields.length === 0 ? [] : { name, change: kindOf(was, is), fields };
  });
}

/** The members that differ, with the values that may be shown of them. */
function fieldChanges(before: Members, after: Members, shownBefore = before, shownAfter = after): FieldChange[] {
  return Object.keys({ ...before, ...after })
    .filter((field) => !isDeepStrictEqual(before[field], after[field]))
    .map((field) => ({ field, before: shownBefore[field] ?? null, after: shownAfter[field] ?? null }));
}

function kindOf(was: unknown, is: unknown): TargetChange["change"] {
  if (!was) return "added";
  return is ? "changed" : "removed";
}

function byName(targets: Target[]): Map<string, Target> {
  return new Map(targets.map((target) => [target.name, target]));
}
