import { visit } from "jsonc-parser";
import { type Context, LiquidError } from "liquidjs";
import { jsonMistake } from "@/lib/base/validate";
import { messageFor } from "../messages/message";
import { type Item, RenderError } from "../request";
import { EVENT_VARIABLES, EventContext, eventVariables, liquid, remembered } from "./engine";
import { EscapingWriter, isOversized, type Place, syntaxOf, tooLarge } from "./escaping";
import { defineLazily } from "./values";

export const TEMPLATE_VARIABLES = [...EVENT_VARIABLES, "delivery", "summary"];

export const parseTemplate = remembered((source) => liquid.parse(source));

export function renderTemplate(source: string, contentType: string, item: Item): string {
  const syntax = syntaxOf(contentType);
  if (!syntax) throw new RenderError("template_failed", "Values cannot be escaped for this content type.");
  const body = runTemplate(source, syntax, item);
  if (isOversized(body)) throw tooLarge();
  if (syntax === "json") requireJson(body);
  return body;
}

/** A request's body, URL and headers share one limit of time, in milliseconds. */
const spentOn = new WeakMap<Item["delivery"], number>();

/** Fills in Liquid, with each value escaped for the place. Throws `RenderError`. */
export function runTemplate(source: string, place: Place, { event, delivery }: Item): string {
  const writer = new EscapingWriter(place);
  const variables = Object.assign(eventVariables(event), { delivery, summary: event.summary });
  // In a template, `message` is the whole message for a person. What the producer wrote is its `text`.
  defineLazily(variables, "message", () => ({ ...messageFor(event), ...(event.message && { text: event.message }) }));
  const spentMs = spentOn.get(delivery) ?? 0;
  const began = performance.now();
  try {
    const context = new EventContext(variables, liquid.options.renderLimit - spentMs);
    runInTime(liquid.renderer.renderTemplates(parseTemplate(source), context, writer) as Generator, context);
  } catch (error) {
    throw error instanceof RenderError ? error : asRenderError(error as Error);
  }
  spentOn.set(delivery, spentMs + performance.now() - began);
  return writer.buffer;
}

/** Liquid's error, with its line in front. */
export function asRenderError(error: Error): RenderError {
  const reason = error.message.replace(/, line:\d+, col:\d+$/, "").replace(/\.$/, "");
  const place = error instanceof LiquidError ? `Error on line ${error.token.getPosition()[0]}: ` : "";
  const pastLimit = /limit exceeded$|more than 1 MiB$/.test(reason);
  return new RenderError(pastLimit ? "template_limit" : "template_failed", `${place}${reason}.`);
}

function requireJson(body: string): void {
  const onError = (code: number, _offset: number, _length: number, line: number, column: number): never => {
    const advice = "Mend the template, or set content_type.";
    throw new RenderError(
      "template_not_json",
      `The result is not JSON: ${jsonMistake(code, line, column)} of it. ${advice}`,
    );
  };
  visit(body, { onError }, { disallowComments: true });
}

type Work = Generator<unknown, unknown, unknown>;

function isWork(value: unknown): value is Work {
  return Object.prototype.toString.call(value) === "[object Generator]";
}

/**
 * Drives Liquid's nested generators, as its `toValueSync` does, and looks at the clock before each. Liquid itself
 * looks only between tags, and a single tag can compare long lists thousands of times.
 */
function runInTime(work: Work, context: Context): unknown {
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
