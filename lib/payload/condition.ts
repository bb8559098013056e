import { Context, isTruthy, toValueSync } from "liquidjs";
import type { StoredEvent } from "@/lib/events/event";
import { liquid } from "./liquid/engine";
import { parseCondition } from "./liquid/parse-condition";
import { remembered } from "./liquid/remembered";
import { eventVariables } from "./liquid/variables";

const parsed = remembered(parseCondition);

/** Whether the whole event, before any shaping, meets `when`. One that cannot be worked out is not met. */
export function conditionHolds(when: string | undefined, event: StoredEvent): boolean {
  if (when === undefined) return true;
  try {
    const context = new Context(eventVariables(event), liquid.options, { sync: true });
    return isTruthy(toValueSync(parsed(when).expression.evaluate(context)), context);
  } catch {
    return false;
  }
}
