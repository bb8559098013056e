import { isTruthy, toValueSync } from "liquidjs";
import { z } from "zod";
import { remembered } from "@/lib/base/memoize";
import { type CatalogueEntry, catalogueEntry, isOwn } from "@/lib/events/catalogue/catalogue";
import type { StoredEvent } from "@/lib/events/event";
import { hasPriority } from "@/lib/events/level";
import { covers } from "@/lib/events/patterns";
import { EventContext, eventVariables } from "./liquid/engine";
import { type Clause, parseCondition, type VariableRead } from "./liquid/parse-condition";
import { defineLazily, readObject } from "./liquid/values";
import { type LabelledEvent, partsOf } from "./messages/message";
import type { PayloadTarget } from "./target";

export type Conditioned = Pick<PayloadTarget, "when" | "when_events">;

const parsed = remembered(parseCondition);

/** Whether the whole event, before any shaping, gets past the target's condition. */
export function conditionHolds(target: Conditioned, event: LabelledEvent, pairLabel = event.pairLabel): boolean {
  return conditionsOn(event, pairLabel)(target);
}

/** The same for any number of targets, which share one reading of the event. */
export function conditionsOn(event: StoredEvent, pairLabel?: string): (target: Conditioned) => boolean {
  let judge: ReturnType<typeof judgeOf> | undefined;
  return (target) => {
    try {
      const clauses = clausesFor(target, event.type);
      if (clauses.length === 0) return true;
      judge ??= judgeOf(event, pairLabel);
      return combine(clauses, judge);
    } catch {
      return hasPriority(event);
    }
  };
}

/** The clauses that events of this type have to meet: none, where the condition is not about them. */
export function clausesFor({ when, when_events }: Conditioned, type: string): Clause[] {
  if (when === undefined) return [];
  const clauses = parsed(when);
  if (when_events) return when_events.some((pattern) => covers(pattern, type)) ? clauses : [];
  const namesOwn = ({ comparison }: Clause): boolean =>
    comparison !== undefined && /^(event|type)$/.test(comparison.path) && comparison.text.startsWith("tierhook");
  return isOwn(type) && !clauses.some(namesOwn) ? [] : clauses;
}

/** Liquid groups `and` and `or` from the right. */
function combine(clauses: Clause[], holds: (clause: Clause) => boolean): boolean {
  return clauses.reduceRight(
    (rest, clause) => (clause.joiner === "or" ? holds(clause) || rest : rest && holds(clause)),
    true,
  );
}

/**
 * Tests clauses against an event. A priority event must not be lost because it lacks a member of `data`, so for such an
 * event a clause that reads a missing member counts as true, with or without `not`.
 */
function judgeOf(event: StoredEvent, pairLabel?: string): (clause: Clause) => boolean {
  const context = new EventContext(shownVariables(event, pairLabel));
  const isUnknown = ({ path, value }: VariableRead): boolean =>
    /^data[.[]/.test(path) && toValueSync(value.evaluate(context)) === undefined;
  return ({ test, readings }) =>
    (hasPriority(event) && readings.some(isUnknown)) || isTruthy(toValueSync(test.evaluate(context)), context);
}

/** People write a condition from what Tierhook shows them: the pair's label, and its words for an event that has none. */
function shownVariables(event: StoredEvent, pairLabel?: string): object {
  const variables = eventVariables(event);
  if (pairLabel) defineLazily(variables, "scope", () => ({ ...readObject(event.scope), pair_label: pairLabel }));
  defineLazily(variables, "title", () => event.title ?? partsOf({ ...event, pairLabel }).title);
  defineLazily(variables, "message", () => event.message ?? partsOf({ ...event, pairLabel }).text);
  return variables;
}

export const outlookSchema = z.object({
  event: z.string(),
  passes: z.enum(["always", "sometimes", "never"]).describe("For events of the shape that the catalogue describes."),
  lacks: z.array(z.string()).describe("What the condition reads, and the catalogue does not list for this type."),
});
export type Outlook = z.output<typeof outlookSchema>;

/** Whether events of a type can get past a condition, whatever values their members have, but for those in `scope`. */
export function outlookOf(target: Conditioned, type: string, scope: Record<string, string | undefined> = {}): Outlook {
  const clauses = clausesFor(target, type);
  const entry = catalogueEntry(type);
  const paths = clauses.flatMap(({ readings }) => readings.map(({ path }) => path));
  const lacks = [...new Set(paths)].filter((path) => entry && isLacking(entry, path));
  const given = Object.entries(scope).filter(([member]) => !lacks.includes(`scope.${member}`));
  const settled = ["event", "type", ...lacks, ...given.map(([member]) => `scope.${member}`)];
  const isSettled = ({ readings }: Clause): boolean => readings.every(({ path }) => settled.includes(path));
  const judge = judgeOf(bareEvent(type, JSON.stringify(Object.fromEntries(given))));
  const holdsIf = (open: boolean): boolean => combine(clauses, (clause) => (isSettled(clause) ? judge(clause) : open));
  if (holdsIf(false)) return { event: type, passes: "always", lacks };
  return { event: type, passes: holdsIf(true) ? "sometimes" : "never", lacks };
}

function isLacking({ schema, example_scope }: CatalogueEntry, path: string): boolean {
  const [root, member] = path.split(/[.[\]"']+/);
  const members = root === "data" ? schema.properties : root === "scope" ? example_scope : undefined;
  return Boolean(members && member && !Object.hasOwn(members, member));
}

function bareEvent(type: string, scope: string): StoredEvent {
  return { event_id: "", type, occurred_at: "", correlation_id: null, source: "{}", scope, data: "{}" };
}
