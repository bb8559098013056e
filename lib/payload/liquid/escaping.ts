import { Drop, type Emitter } from "liquidjs";
import { MAX_BODY_BYTES } from "../body-size";
import { RenderError } from "../render-error";
import { writeJson, writeText } from "./values";

export type Syntax = "json" | "form" | "markup" | "text";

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

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

export function tooLarge(): RenderError {
  return new RenderError("template_limit", "The template makes a body of more than 1 MiB.");
}

/** Collects a body, and escapes each value for the place where it lands. */
export class BodyWriter implements Emitter {
  buffer = "";
  private inJsonString = false;

  constructor(private readonly syntax: Syntax) {}

  write(piece: unknown): void {
    this.buffer += piece instanceof Printed ? this.escaped(piece) : this.literal(writeText(piece));
    if (this.buffer.length > MAX_BODY_BYTES) throw tooLarge();
  }

  private literal(text: string): string {
    for (const [token] of text.matchAll(/\\.|"/g)) {
      if (token === '"') this.inJsonString = !this.inJsonString;
    }
    return text;
  }

  private escaped({ value, text }: Printed): string {
    if (value instanceof Escaped && value.syntax === this.syntax) return text;
    switch (this.syntax) {
      case "json":
        return this.inJsonString ? JSON.stringify(text).slice(1, -1) : writeJson(value);
      case "form":
        return encodeURIComponent(text.toWellFormed());
      case "markup":
        // XML has no way to write most control characters.
        return text.replace(/[&<>"'\ufffe\uffff]|(?![\t\n\r])\p{Cc}/gu, (found) => ENTITIES[found] ?? "\ufffd");
      case "text":
        return text;
    }
  }
}
