import { Drop, type Emitter } from "liquidjs";
import { RenderError } from "../request";
import { writeJson, writeText } from "./values";

const MAX_BODY_BYTES = 1024 * 1024;
const MOST_OUTSIDE_BODY = 8192;

type Syntax = "json" | "form" | "markup" | "text";
/** Where Liquid's text goes: into a body of some syntax, a URL's path and query, an MQTT topic or a header's value. */
export type Place = Syntax | "url" | "topic" | "header";

const SYNTAXES: [RegExp, Syntax][] = [
  [/^application\/([\w.-]+\+)?json$/, "json"],
  [/^application\/x-www-form-urlencoded$/, "form"],
  [/^(text\/html|(text|application)\/([\w.-]+\+)?xml)$/, "markup"],
  [/^text\/plain$/, "text"],
];

/** Undefined for a type whose values Tierhook cannot escape, or that cannot be sent as a header. */
export function syntaxOf(contentType: string): Syntax | undefined {
  const [, essence = ""] = /^([^; ]+) *(;[ -~]*)?$/.exec(contentType.toLowerCase()) ?? [];
  return SYNTAXES.find(([pattern]) => pattern.test(essence))?.[1];
}

/** What `{{ }}` gives, as opposed to the template's own text. Within `capture` it is plain text, escaped later. */
export class Printed {
  constructor(
    readonly value: unknown,
    readonly text: string,
  ) {}

  toString(): string {
    return this.text;
  }
}

/** Text that a filter such as `escape` has made safe for one syntax already. */
export class Escaped extends Drop {
  constructor(
    readonly text: string,
    readonly syntax: Syntax,
  ) {
    super();
  }

  override valueOf(): string {
    return this.text;
  }
}

export function isOversized(body: string): boolean {
  return body.length > MAX_BODY_BYTES / 3 && Buffer.byteLength(body) > MAX_BODY_BYTES;
}

export function tooLarge(): RenderError {
  return new RenderError("template_limit", "The template makes a body of more than 1 MiB.");
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };
/** Some servers decode `%2F` before they resolve a path, and some end a segment at `;`. */
const DOT_SEGMENT = /(?<![^/\\;])\.\.?(?![^/\\;])/g;

const inQuery = (text: string): string => encodeURIComponent(text.toWellFormed());
const inPath = (text: string): string => inQuery(text.replace(DOT_SEGMENT, (dots) => "_".repeat(dots.length)));

/** Collects Liquid's text, and escapes each value for the place where it lands. */
export class EscapingWriter implements Emitter {
  buffer = "";
  private inJsonString = false;

  constructor(private readonly place: Place) {}

  write(piece: unknown): void {
    this.buffer += piece instanceof Printed ? this.escaped(piece) : this.literal(writeText(piece));
    if (this.buffer.length > MOST_OUTSIDE_BODY && ["url", "topic", "header"].includes(this.place)) {
      throw new RenderError("template_limit", `The ${this.place} would be over 8,192 characters. Use truncate.`);
    }
    if (this.buffer.length > MAX_BODY_BYTES) throw tooLarge();
  }

  private literal(text: string): string {
    for (const [token] of text.matchAll(/\\.|"/g)) {
      if (token === '"') this.inJsonString = !this.inJsonString;
    }
    return text;
  }

  private escaped({ value, text }: Printed): string {
    const safeFor = value instanceof Escaped && value.syntax;
    if (safeFor === this.place) return text;
    // Out of habit, people add `url_encode` in a URL. That must not escape the value twice.
    const unencoded = (): string => (safeFor === "form" ? decodeURIComponent(text.replaceAll("+", " ")) : text);
    switch (this.place) {
      case "json":
        return this.inJsonString ? JSON.stringify(text).slice(1, -1) : writeJson(value);
      case "form":
        return inQuery(text);
      case "markup":
        // XML has no way to write most control characters.
        return text.replace(/[&<>"'\ufffe\uffff]|(?![\t\n\r])\p{Cc}/gu, (found) => ENTITIES[found] ?? "\ufffd");
      case "text":
        return text;
      case "url":
        return this.buffer.includes("?") ? inQuery(unencoded()) : inPath(unencoded());
      case "topic":
        // A topic has no escapes for a level's end, the wildcards and the `$` of the broker's own topics.
        // It is the path of a URL, which its transport decodes.
        return inQuery(unencoded().replace(/^\$|[/+#\p{Cc}\p{Noncharacter_Code_Point}]/gu, "_"));
      case "header":
        return text.replace(/[\p{Cc}\u2028\u2029]+/gu, " ").replace(/\P{ASCII}+/gu, inQuery);
    }
  }
}
