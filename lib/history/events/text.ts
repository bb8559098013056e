// A search for text is a regular expression, because PostgreSQL's own idea of letter case depends on its locale,
// and because `data` is kept as it was written: "é" may be there as itself, or as \u00e9.

const SHORT_ESCAPES: Record<string, string> = { '"': '"', "\\": "\\", "/": "/", "\n": "n", "\r": "r", "\t": "t" };

/** Whole characters of JSON text. After these a match cannot begin inside an escape, as "taxes" would in `a\taxes`. */
const WHOLE_CHARACTERS = String.raw`^(?:[^\\]|\\[^u]|\\u....)*`;

/**
 * SQL over `events e`: its title, message or data holds the text, in any letter case.
 * The first test of `data` is the quicker one, and rules out nearly all.
 */
export const HOLDS_TEXT = `
  e.title ~ :plain::text or e.message ~ :plain
  or e.data ~ :in_json::text and e.data ~ :in_whole_json::text`;

/** The parameters of `HOLDS_TEXT`. */
export function patternsOf(text: string): Record<"plain" | "in_json" | "in_whole_json", string> {
  const in_json = patternOf(text, jsonSpellings);
  const plain = patternOf(text, (character) => [literal(character)]);
  return { plain, in_json, in_whole_json: WHOLE_CHARACTERS + in_json };
}

function patternOf(text: string, spellings: (character: string) => string[]): string {
  // macOS writes an accent in a file's name as a character of its own.
  const forms = [text, text.normalize("NFC"), text.normalize("NFD")];
  return anyOf(forms.map((form) => [...form].map((one) => anyOf(casesOf(one).flatMap(spellings))).join("")));
}

function casesOf(character: string): string[] {
  const upper = character.toUpperCase();
  // A sigma is written differently at the end of a word.
  const cases = [character, upper, character.toLowerCase(), upper.toLowerCase(), upper === "Σ" ? "ς" : character];
  return cases.filter((one) => [...one].length === 1);
}

function jsonSpellings(character: string): string[] {
  const short = SHORT_ESCAPES[character];
  const units = character.split("").map((unit) => unit.charCodeAt(0).toString(16).padStart(4, "0"));
  const inEitherCase = (hex: string): string => hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  return [
    ...(character === "\\" ? [] : [literal(character)]),
    ...(short ? [`\\\\${literal(short)}`] : []),
    units.map((hex) => `\\\\u${inEitherCase(hex)}`).join(""),
  ];
}

function literal(character: string): string {
  return character.replace(/[\\^$.*+?()[\]{}|]/, "\\$&");
}

function anyOf(patterns: string[]): string {
  const distinct = [...new Set(patterns)];
  return distinct.length === 1 ? distinct.join() : `(?:${distinct.join("|")})`;
}
