import { isTruthy, toValueSync } from "liquidjs";
import { isOwn } from "@/lib/events/catalogue/catalogue";
import type { StoredEvent } from "@/lib/events/event";
import { hasPriority } from "@/lib/events/level";
import { covers } from "@/lib/events/patterns";
import { EventContext, remembered } from "./liquid/engine";
import { type Clause, parseCondition, type VariableRead } from "./liquid/parse-condition";
import { defineLazily, readObject } from "./liquid/values";
import { eventVariables } from "./liquid/variables";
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
export function combine(clauses: Clause[], holds: (clause: Clause) => boolean): boolean {
  return clauses.reduceRight(
    (rest, clause) => (clause.joiner === "or" ? holds(clause) || rest : rest && holds(clause)),
    true,
  );
}

/**
 * Tests clauses against an event. A priority event must not be lost because it lacks a member of `data`, so for such an
 * event a clause that reads a missing member counts as true, with or without `not`.
 */
export function judgeOf(event: StoredEvent, pairLabel?: string): (clause: Clause) => boolean {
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
