import { closest } from "fastest-levenshtein";
import { type Template, TypeGuards, toValueSync, Value } from "liquidjs";
import { CATALOGUE, exampleEvent } from "@/lib/events/catalogue/catalogue";
import type { RenderError } from "../request";
import { liquid, remembered } from "./engine";
import { asRenderError, parseTemplate, renderTemplate, TEMPLATE_VARIABLES } from "./template";

// A save checks a template once for every scope that inherits it.
const checkerFor = remembered((contentType) => remembered((source) => findProblem(source, contentType)));

/** Why a template cannot work, with its line. */
export function templateProblem(source: string, contentType: string): string | undefined {
  return checkerFor(contentType)(source);
}

function findProblem(source: string, contentType: string): string | undefined {
  return mistakeIn(source) ?? failedTrial(source, contentType);
}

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
