import type { Context } from "liquidjs";

type Work = Generator<unknown, unknown, unknown>;

function isWork(value: unknown): value is Work {
  return Object.prototype.toString.call(value) === "[object Generator]";
}

/**
 * Drives Liquid's nested generators, as its `toValueSync` does, and looks at the clock before each. Liquid itself
 * looks only between tags, and a single tag can compare long lists thousands of times.
 */
export function runInTime(work: Work, context: Context): unknown {
  context.renderLimit.check();
  let step = work.next();
  while (!step.done) {
    let result: unknown;
    try {
      result = isWork(step.value) ? runInTime(step.value, context) : step.value;
    } catch (error) {
      // Thrown into the tag that is running, which adds its line.
      step = work.throw(error);
      continue;
    }
    step = work.next(result);
  }
  return isWork(step.value) ? runInTime(step.value, context) : step.value;
}
