import { type FieldError, TierhookError } from "@/lib/base/errors";
import type { Settings } from "@/lib/base/settings";
import { type Configuration, labelOf } from "@/lib/config/configuration";
import { withoutTargets } from "@/lib/config/edits";
import type { Rename } from "@/lib/config/rename";
import type { Scope } from "@/lib/events/scope";
import { faultsOfChange } from "./check";
import { type EditFault, MOST_FAULTS, sentenceOf } from "./faults";

/** A change, worked out against one version of the configuration. */
export interface Plan {
  after: Configuration;
  /** The scopes whose blocks the user wrote. A fault anywhere else belongs to a dependant. */
  written?: ReadonlySet<Scope>;
  /** What parsing found, in a block and outside any. */
  faults?: EditFault[];
  errors?: FieldError[];
  /** Where a fault is in what the user sent, if that was not one target. */
  locate?: (fault: EditFault) => string;
  /** Set when there is nobody to ask whether dependants may go. */
  unattended?: true;
  /** The signing secrets that were made. */
  generated?: { scope: Scope; name: string; secret: string }[];
  /** What is accepted, and may still be a mistake. */
  warnings?: string[];
}

/** A change that was accepted. */
export interface Edit extends Plan {
  before: Configuration;
  renames: Rename[];
  /** The configuration after the renames, and before the rest of the change. */
  renamed: Configuration;
  dryRun?: boolean;
}

export interface Dependant {
  scope: Scope;
  label: string;
  name: string;
  reason: string;
  /** Whether `remove_dependants` can take it away. */
  removable: boolean;
}

/** Checks a plan against every level. With `removeDependants` it grows by the entries that have to go with it. */
export function review(before: Configuration, plan: Plan, settings?: Settings, removeDependants = false): Plan {
  const found = faultsOfChange(before, plan.after, settings);
  const removable = dependantsIn(plan, found).filter((dependant) => dependant.removable);
  if (!removeDependants || removable.length === 0) return withFaults(plan, found);
  return review(before, { ...plan, after: withoutTargets(plan.after, removable) }, settings, true);
}

/** Adds faults, except at fields that have one already: a field that could not be parsed only looks absent. */
export function withFaults(plan: Plan, found: EditFault[]): Plan {
  const { faults = [] } = plan;
  const keyOf = ({ scope, index }: EditFault, field: string): string => `${scope}|${index}|${field}`;
  const taken = new Set(faults.map((fault) => keyOf(fault, fault.field.split(".")[0] as string)));
  const fresh = found.filter((fault) =>
    ["", "name", fault.field.split(".")[0] as string].every((field) => !taken.has(keyOf(fault, field))),
  );
  return { ...plan, faults: [...faults, ...fresh] };
}

/** Throws the 422 that lists everything wrong with the plan. An error's `reason` is the part to show at its field. */
export function refuseIfWrong(plan: Plan): void {
  const { faults = [], written, locate = ({ field }) => field } = plan;
  const own = faults.filter(({ scope }) => written?.has(scope));
  const dependants = dependantsIn(plan, faults);
  const errors = [
    ...(plan.errors ?? []),
    ...own.map((fault) => ({ path: locate(fault), message: sentenceOf(fault), reason: fault.message })),
    ...dependants.map((dependant) => ({ path: "", message: breakageOf(dependant) })),
  ];
  if (errors.length === 0) return;
  const more = errors.length > 1 ? ` (and ${errors.length - 1} more)` : "";
  throw new TierhookError("invalid", `${errors[0]?.message}${more}`, {
    errors: errors.slice(0, MOST_FAULTS),
    ...(dependants.length > 0 && { dependants }),
  });
}

function dependantsIn({ after, written, unattended }: Plan, faults: EditFault[]): Dependant[] {
  const dependants = new Map<string, Dependant>();
  for (const { scope, name = "", index, field, message, fromAbove } of faults) {
    if (written?.has(scope) || dependants.has(`${scope}|${name}`)) continue;
    const removable = index !== undefined && !after.managed.has(scope) && !unattended;
    const reason = fromAbove ?? `Its ${field}: ${message}`;
    dependants.set(`${scope}|${name}`, { scope, label: labelOf(after, scope), name, reason, removable });
  }
  return [...dependants.values()];
}

function breakageOf({ scope, name, reason, removable }: Dependant): string {
  const remedy = removable
    ? "Change it first, or remove it in the same step with remove_dependants"
    : "Change it first";
  return `This would break target "${name}" at ${scope}. ${reason} ${remedy}.`;
}
