import type { FieldError } from "@/lib/base/errors";
import { conditionProblem, mistypedType } from "./check-condition";
import { NTFY_URL_HELP, ntfyAddress } from "./formats/urls";
import { templateProblem } from "./liquid/check-template";
import { DEFAULT_CONTENT_TYPE, syntaxOf } from "./liquid/escaping";
import type { PayloadTarget } from "./target";

/** What would keep this target's requests from being made. Paths are relative to the target. */
export function payloadProblems(target: PayloadTarget): FieldError[] {
  const { when, format, batch, url, template, content_type = DEFAULT_CONTENT_TYPE } = target;
  const problems: FieldError[] = [];
  const refuse = (path: string, message: string | undefined): void => {
    if (message) problems.push({ path, message });
  };

  if (when !== undefined) refuse("when", conditionProblem(when));
  refuse("when_events", target.when_events?.map(mistypedType).find(Boolean));
  if (batch && format !== "envelope") {
    refuse("batch", `The format "${format}" sends one event at a time. Remove batch, or use the format "envelope".`);
  }
  if (format === "ntfy" && !ntfyAddress(url)) refuse("url", NTFY_URL_HELP);
  if (format === "template" && template === undefined) refuse("template", 'The format "template" needs a template.');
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
