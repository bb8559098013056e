// Running a template, and finding its mistakes before it is saved.

import { closest } from "fastest-levenshtein";
import { type Context, LiquidError, type Template, TypeGuards, toValueSync, Value } from "liquidjs";
import { remembered } from "@/lib/base/memoize";
import { firstJsonMistake } from "@/lib/base/validate";
import { CATALOGUE, exampleEvent } from "@/lib/events/catalogue/catalogue";
import { messageFor } from "../messages/message";
import { type Item, RenderError } from "../request";
import { EVENT_VARIABLES, EventContext, eventVariables, liquid } from "./engine";
import { EscapingWriter, isOversized, type Place, syntaxOf, tooLarge } from "./escaping";
import { defineLazily } from "./values";

const TEMPLATE_VARIABLES = [...EVENT_VARIABLES, "delivery", "summary"];

const parseTemplate = remembered((source) => liquid.parse(source));

export function renderTemplate(source: string, contentType: string, item: Item): string {
  const syntax = syntaxOf(contentType);
  if (!syntax) throw new RenderError("template_failed", "Values cannot be escaped for this content type.");
  const body = runTemplate(source, syntax, item);
  if (isOversized(body)) throw tooLarge();
  const mistake = syntax === "json" && firstJsonMistake(body);
  if (!mistake) return body;
  const advice = "Mend the template, or set content_type.";
  throw new RenderError("template_not_json", `The result is not JSON: ${mistake}. ${advice}`);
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
function asRenderError(error: Error): RenderError {
  const reason = error.message.replace(/, line:\d+, col:\d+$/, "").replace(/\.$/, "");
  const place = error instanceof LiquidError ? `Error on line ${error.token.getPosition()[0]}: ` : "";
  const pastLimit = /limit exceeded$|more than 1 MiB$/.test(reason);
  return new RenderError(pastLimit ? "template_limit" : "template_failed", `${place}${reason}.`);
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

/** Says why a template cannot work, with its line. It remembers, since a save asks for every scope that inherits it. */
export const templateChecker = remembered((contentType) =>
  remembered((source) => mistakeIn(source) ?? failedTrial(source, contentType)),
);

/** What is wrong with Liquid, whatever the event. */
export function mistakeIn(source: string): string | undefined {
  try {
    const templates = parseTemplate(source);
    return brokenExpression(templates) ?? unknownVariable(templates);
  } catch (error) {
    return asRenderError(error as Error).message;
  }
}

/** Liquid takes `a >` and `a b` without a word, and makes something of them. */
function brokenExpression(templates: Template[]): string | undefined {
  for (const template of templates) {
    for (const argument of template.arguments?.() ?? []) {
      if (!(argument instanceof Value)) continue;
      const { postfix } = argument.initial;
      const operators = postfix.filter(TypeGuards.isOperatorToken);
      const joining = operators.filter(({ operator }) => operator !== "not");
      if (postfix.length - operators.length === joining.length + 1) continue;
      return `Error on line ${postfix[0]?.getPosition()[0]}: an expression lacks a value or an operator.`;
    }
    const problem = template.children && brokenExpression(toValueSync(template.children(false, true)));
    if (problem) return problem;
  }
  return undefined;
}

function unknownVariable(templates: Template[]): string | undefined {
  const { globals, locals } = liquid.analyzeSync(templates, { partials: false });
  for (const [name, [use]] of Object.entries(globals)) {
    if (TEMPLATE_VARIABLES.includes(name) || Object.hasOwn(locals, name)) continue;
    const nearest = closest(name, TEMPLATE_VARIABLES);
    return `Error on line ${use?.location.row}: there is no variable "${name}". The nearest is "${nearest}".`;
  }
  return undefined;
}

/** One example that works is enough, because a template may be meant for one type alone. */
function failedTrial(source: string, contentType: string): string | undefined {
  const delivery = { target: "trial", target_key: "global|trial", attempt: 1, sent_at: new Date(0).toISOString() };
  let problem: string | undefined;
  for (const entry of CATALOGUE) {
    try {
      renderTemplate(source, contentType, { event: exampleEvent(entry), delivery });
      return undefined;
    } catch (error) {
      const { code, message } = error as RenderError;
      if (code === "template_limit") return message;
      problem ??= message;
    }
  }
  // What a template picks for a type outside the catalogue cannot be tried here.
  return /\{%-?\s*(if|unless|case)\b/.test(source) ? undefined : problem;
}
