// Liquid outside a body: in a URL's path or query, an MQTT topic or a header's value.
import type { FieldError } from "@/lib/base/errors";
import { remembered } from "@/lib/base/memoize";
import type { Place } from "./liquid/escaping";
import { mistakeIn, runTemplate } from "./liquid/template";
import type { Item } from "./request";
import type { PayloadTarget } from "./target";

/** Other braces are text: JSON in a query, `{%22a%22:1}`, or a receiver's own template, `{{.title}}`. */
const LIQUID = /\{\{-?\s*[a-z_"']|\{%-?\s*(if|unless|case|for|assign|capture|echo|liquid|raw|comment)\b/i;

const ONE_EVENT = "Liquid here speaks of one event, and a batch holds many. Remove it, or remove batch.";

/** What follows the host and port, from the `/` or `?` that ends them. Nothing before it is ever filled in. */
const restOf = (url: string): string => url.replace(/^\w+:\/\/[^/?]*/, "");

/** The URL with the Liquid in its path and query filled in. Throws `RenderError`. */
export function fillUrl(url: string, item: Item): string {
  if (!url.includes("{")) return url;
  const rest = restOf(url);
  return url.slice(0, url.length - rest.length) + fillIn(rest, /^mqtts?:/i.test(url) ? "topic" : "url", item);
}

/** Undefined if no value holds Liquid. Throws `RenderError`. */
export function fillHeaders(headers: Record<string, string>, item: Item): Record<string, string> | undefined {
  if (!Object.values(headers).some(isLiquid)) return undefined;
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, fillIn(value, "header", item)]));
}

function fillIn(text: string, place: Place, item: Item): string {
  return isLiquid(text) ? runTemplate(text, place, item) : text;
}

/** Text with a mistake cannot be saved. Where it is stored already, it was not meant as Liquid, and goes as typed. */
function isLiquid(text: string): boolean {
  return text.includes("{") && LIQUID.test(text) && !liquidMistake(text);
}

/** Why text that is meant as Liquid cannot be filled in. */
const liquidMistake = remembered((text): string | undefined => {
  if (!LIQUID.test(text)) return undefined;
  if (/\|\s*raw\b/.test(text)) return "Values here are always escaped. Remove the raw filter.";
  const mistake = mistakeIn(text)?.replace(/^Error on line \d+/, "Error in the Liquid");
  return mistake && `${mistake} To send braces as they are, put them between {% raw %} and {% endraw %}.`;
});

export function fillProblems({ url, headers, batch }: PayloadTarget): FieldError[] {
  const ofHeaders = Object.entries(headers).map(([name, text]) => ({ path: `headers.${name}`, text }));
  return [{ path: "url", text: restOf(url) }, ...ofHeaders].flatMap(({ path, text }) => {
    const message = liquidMistake(text) ?? (batch && isLiquid(text) && ONE_EVENT);
    return message ? [{ path, message }] : [];
  });
}
