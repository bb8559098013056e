// Valid JSON is taken apart by offsets and put together from the same slices, so no value is ever written anew.
import { createScanner, type JSONScanner } from "jsonc-parser";

export interface Member {
  key: string;
  /** The key as it was written, with its quotes. */
  keyText: string;
  /** The value as it was written. */
  text: string;
}

/** The members of an object, duplicates too, in order. Anything else has none. */
export function* membersOf(json: string): Generator<Member> {
  const scanner = createScanner(json, true);
  if (next(scanner, json) !== "{") return;
  while (next(scanner, json) === '"') {
    const key = scanner.getTokenValue();
    const keyText = json.slice(scanner.getTokenOffset(), scanner.getPosition());
    scanner.scan(); // The colon.
    scanner.scan();
    yield { key, keyText, text: takeValue(scanner, json) };
    scanner.scan(); // A comma, or the end.
  }
}

/** Each member's value as it was written, by its key. */
export function memberTexts(json: string): Record<string, string> {
  return Object.fromEntries(Array.from(membersOf(json), ({ key, text }) => [key, text]));
}

/** The elements of an array, each as it was written. */
export function* elementsOf(json: string): Generator<string> {
  const scanner = createScanner(json, true);
  if (next(scanner, json) !== "[" || next(scanner, json) === "]") return;
  yield takeValue(scanner, json);
  while (next(scanner, json) === ",") {
    scanner.scan();
    yield takeValue(scanner, json);
  }
}

/** An object with each member's value replaced by what `change` returns, or left out for undefined. */
export function mapMembers(json: string, change: (member: Member) => string | undefined): string {
  const kept: string[] = [];
  for (const member of membersOf(json)) {
    const text = change(member);
    if (text !== undefined) kept.push(`${member.keyText}:${text}`);
  }
  return `{${kept.join(",")}}`;
}

/** Adds a member to the end of an object with no white space around its members, such as `mapMembers` makes. */
export function appendMember(json: string, key: string, text: string): string {
  return `${json.slice(0, -1)}${json === "{}" ? "" : ","}"${key}":${text}}`;
}

export const isNumber = (text: string): boolean => /^[-\d]/.test(text);
export const isBoolean = (text: string): boolean => text === "true" || text === "false";

/** Moves to the next token. Its first character tells its kind; past the end there is none. */
function next(scanner: JSONScanner, json: string): string | undefined {
  scanner.scan();
  return json[scanner.getTokenOffset()];
}

/** The value that begins at the current token. The scanner is left on its last token. */
function takeValue(scanner: JSONScanner, json: string): string {
  const start = scanner.getTokenOffset();
  let depth = 0;
  for (let token = json[start]; token !== undefined; token = next(scanner, json)) {
    if (token === "{" || token === "[") depth++;
    else if (token === "}" || token === "]") depth--;
    if (depth === 0) break;
  }
  return json.slice(start, scanner.getPosition());
}
