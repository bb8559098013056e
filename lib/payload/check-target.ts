import type { FieldError } from "@/lib/base/errors";
import { withoutLiquid } from "@/lib/base/url";
import { conditionProblem, mistypedType } from "./check-condition";
import { fillProblems } from "./fill-target";
import { FORMAT_NAMES, FORMATS } from "./formats";
import { JSON_TYPE } from "./formats/format";
import { templateProblem } from "./liquid/check-template";
import { syntaxOf } from "./liquid/escaping";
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
    refuse("template", templateProblem(template, content_type));
  }
  return problems;
}
