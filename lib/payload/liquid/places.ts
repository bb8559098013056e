// Liquid outside a body: in a URL's path or query, an MQTT topic or a header's value.
import type { Emitter } from "liquidjs";
import type { Item } from "../formats/format";
import { RenderError } from "../render-error";
import { mistakeIn } from "./check-template";
import { remembered } from "./engine";
import { Escaped, Printed } from "./escaping";
import { runTemplate } from "./template";
import { writeText } from "./values";

const MOST_CHARACTERS = 8192;

/** Other braces are text: JSON in a query, `{%22a%22:1}`, or a receiver's own template, `{{.title}}`. */
const LIQUID = /\{\{-?\s*[a-z_"']|\{%-?\s*(if|unless|case|for|assign|capture|echo|liquid|raw|comment)\b/i;

/** Some servers decode `%2F` before they resolve a path, and some end a segment at `;`. */
const DOT_SEGMENT = /(?<![^/\\;])\.\.?(?![^/\\;])/g;

const inQuery = (text: string): string => encodeURIComponent(text.toWellFormed());
const inPath = (text: string): string => inQuery(text.replace(DOT_SEGMENT, (dots) => "_".repeat(dots.length)));

/** How a value is written in each place. `before` is what has been written so far. */
const PLACES = {
  url: (text: string, before: string) => (before.includes("?") ? inQuery(text) : inPath(text)),
  // A topic has no escapes for a level's end, the wildcards and the `$` of the broker's own topics.
  // It is the path of a URL, which its transport decodes.
  topic: (text: string) => inQuery(text.replace(/^\$|[/+#\p{Cc}\p{Noncharacter_Code_Point}]/gu, "_")),
  header: (text: string) => text.replace(/[\p{Cc}\u2028\u2029]+/gu, " ").replace(/\P{ASCII}+/gu, inQuery),
};
export type Place = keyof typeof PLACES;

/** Why text that is meant as Liquid cannot be filled in. */
export const liquidMistake = remembered((text): string | undefined => {
  if (!LIQUID.test(text)) return undefined;
  if (/\|\s*raw\b/.test(text)) return "Values here are always escaped. Remove the raw filter.";
  const mistake = mistakeIn(text)?.replace(/^Error on line \d+/, "Error in the Liquid");
  return mistake && `${mistake} To send braces as they are, put them between {% raw %} and {% endraw %}.`;
});

/** Text with a mistake cannot be saved. Where it is stored already, it was not meant as Liquid, and goes as typed. */
export function isLiquid(text: string): boolean {
  return text.includes("{") && LIQUID.test(text) && !liquidMistake(text);
}

/** Throws `RenderError`. */
export function fillIn(text: string, place: Place, { event, delivery }: Item): string {
  return isLiquid(text) ? runTemplate(text, new PlaceWriter(place), event, delivery) : text;
}

class PlaceWriter implements Emitter {
  buffer = "";

  constructor(private readonly place: Place) {}

  write(piece: unknown): void {
    this.buffer += piece instanceof Printed ? this.escaped(piece) : writeText(piece);
    if (this.buffer.length <= MOST_CHARACTERS) return;
    throw new RenderError("template_limit", `The ${this.place} would be over 8,192 characters. Use truncate.`);
  }

  private escaped({ value, text }: Printed): string {
    // Out of habit, people add `url_encode` in a URL. That must not escape the value twice.
    const isEncoded = this.place !== "header" && value instanceof Escaped && value.syntax === "form";
    return PLACES[this.place](isEncoded ? decodeURIComponent(text.replaceAll("+", " ")) : text, this.buffer);
  }
}
