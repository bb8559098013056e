import { closest, distance } from "fastest-levenshtein";
import type { FieldError } from "@/lib/base/errors";
import { withoutLiquid } from "@/lib/base/url";
import { CATALOGUE, catalogueEntry } from "@/lib/events/catalogue/catalogue";
import type { JsonSchema } from "@/lib/events/catalogue/schemas";
import { EVENT_LEVELS } from "@/lib/events/wording";
import { fillProblems } from "./fill-target";
import { FORMAT_NAMES, FORMATS } from "./formats";
import { JSON_TYPE } from "./formats/format";
import { syntaxOf } from "./liquid/escaping";
import { type Clause, parseCondition } from "./liquid/parse-condition";
import { templateChecker } from "./liquid/template";
import type { PayloadTarget } from "./target";

/** What would keep this target's requests from being made. Paths are relative to the target. */
export function payloadProblems(target: PayloadTarget): FieldError[] {
  const { when, format, batch, template, content_type = JSON_TYPE } = target;
  const { sends, method = "POST", urlProblem } = FORMATS[format];
  const problems = fillProblems(target);
  const refuse = (path: string, message: string | undefined): void => {
    if (message) problems.push({ path, message });
  };

  if (when !== undefined) refuse("when", conditionProblem(when));
  refuse("when_events", target.when_events?.map(mistypedType).find(Boolean));
  if (batch && sends !== "events") {
    const able = FORMAT_NAMES.filter((name) => FORMATS[name].sends === "events").join('" or "');
    refuse("batch", `The format "${format}" sends one event at a time. Remove batch, or use the format "${able}".`);
  }
  if (sends === "message" && ![undefined, "POST", method].includes(target.method)) {
    refuse("method", `The format "${format}" has its service's method. Remove this one.`);
  }
  refuse("url", urlProblem?.(withoutLiquid(target.url)));
  if (sends === "template" && template === undefined) refuse("template", 'The format "template" needs a template.');
  if (!syntaxOf(content_type)) {
    refuse(
      "content_type",
      "Values can be escaped for JSON, XML, text/html, text/plain and application/x-www-form-urlencoded. Use one of those.",
    );
  } else if (template !== undefined) {
    refuse("template", templateChecker(content_type)(template));
  }
  return problems;
}

function pathsIn({ properties = {} }: JsonSchema, parent: string): string[] {
  return Object.entries(properties).flatMap(([name, member]) => [
    `${parent}.${name}`,
    ...pathsIn(member, `${parent}.${name}`),
  ]);
}

const KNOWN_PATHS = new Set([
  ...["source.app", "source.version", "source.instance_id"],
  ...CATALOGUE.flatMap(({ example_scope }) => Object.keys(example_scope).map((name) => `scope.${name}`)),
  ...["scope.account.provider", "scope.account.email"],
  ...CATALOGUE.flatMap(({ schema }) => pathsIn(schema, "data")),
]);

/** The variables that always have members, each with an example of one. */
const TABLES: Record<string, string> = {
  source: "source.app",
  scope: "scope.pair_label",
  "scope.account": "scope.account.email",
  data: "data.errors",
};

/** Why `when` is refused, if it is. */
export function conditionProblem(when: string): string | undefined {
  try {
    return parseCondition(when)
      .flatMap(({ readings, comparison }) => [
        ...readings.map(({ path }) => misspelling(path)),
        comparison && futility(comparison),
      ])
      .find(Boolean);
  } catch (error) {
    return (error as Error).message.replace(
      /, line:\d+, col:\d+$/,
      ". A condition takes no parentheses or unclosed brackets.",
    );
  }
}

/** A producer may put anything in `data` and `source`, so there only a name one typo away from a known one is refused. */
function misspelling(written: string): string | undefined {
  const [dotted = ""] = written.split("[");
  if (KNOWN_PATHS.has(dotted)) return undefined;
  const path = dotted.replace(/\.(size|first|last)$/, "");
  if (KNOWN_PATHS.has(path) || !path.includes(".")) return undefined;
  if (!/^(data|source)\./.test(path)) {
    return `An event has no ${path}. The nearest is ${closest(path, [...KNOWN_PATHS])}.`;
  }
  const name = path.slice(path.lastIndexOf(".") + 1);
  const meant = name.length >= 5 && [...KNOWN_PATHS].find((known) => isSlip(path, known));
  if (!meant) return undefined;
  const bracketed = `${path.slice(0, -name.length - 1)}["${name}"]`;
  return `Did you mean ${meant}? If your events do have ${path}, write it as ${bracketed}.`;
}

/** Why a comparison would come out the same for every event, or not as it reads. */
function futility({ path, operator, text }: NonNullable<Clause["comparison"]>): string | undefined {
  const isEquality = operator === "==" || operator === "!=";
  if (path === "event" || path === "type") return isEquality ? wrongType(text) : undefined;
  if (Object.hasOwn(TABLES, path)) return `${path} is not a text. Compare one of its members, such as ${TABLES[path]}.`;
  if (path !== "level") return undefined;
  if (!isEquality && operator !== "contains") return "This would compare levels by the alphabet. Use min_level.";
  const canHold = EVENT_LEVELS.some((level) => (isEquality ? level === text : level.includes(text)));
  return canHold ? undefined : `No event has the level "${text}". The levels are ${EVENT_LEVELS.join(", ")}.`;
}

function wrongType(type: string): string | undefined {
  if (type.endsWith("*")) return `A condition takes no patterns. Write: event contains "${type.slice(0, -1)}".`;
  const question = mistypedType(type);
  return question && `${question} If you do have the type "${type}", test for it with contains.`;
}

function mistypedType(type: string): string | undefined {
  const meant = catalogueEntry(type) ? undefined : CATALOGUE.find((known) => isSlip(type, known.type));
  return meant && `Did you mean "${meant.type}"?`;
}

/** One letter missing, added or wrong, or two swapped. */
function isSlip(typed: string, known: string): boolean {
  const letters = (text: string): string => [...text].sort().join("");
  const edits = distance(typed, known);
  return edits === 1 || (edits === 2 && letters(typed) === letters(known));
}
