import type { FieldError } from "@/lib/base/errors";
import type { Item } from "./formats/format";
import { fillIn, isLiquid, liquidMistake } from "./liquid/places";
import type { PayloadTarget } from "./target";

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

export function fillProblems({ url, headers, batch }: PayloadTarget): FieldError[] {
  const texts = { url: restOf(url) } as Record<string, string>;
  for (const name in headers) texts[`headers.${name}`] = headers[name] as string;
  return Object.entries(texts).flatMap(([path, text]) => {
    const message = liquidMistake(text) ?? (batch && isLiquid(text) && ONE_EVENT);
    return message ? [{ path, message }] : [];
  });
}
