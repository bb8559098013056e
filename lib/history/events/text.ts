// A search for text is a regular expression, because PostgreSQL's own idea of letter case depends on its locale,
// and because `data` is kept as it was written: "é" may be there as itself, or as \u00e9.

const SHORT_ESCAPES: Record<string, string> = { '"': '"', "\\": "\\", "/": "/", "\n": "n", "\r": "r", "\t": "t" };

/** Whole characters of JSON text. After these a match cannot begin inside an escape, as "taxes" would in `a\taxes`. */
const WHOLE_CHARACTERS = String.raw`^(?:[^\\]|\\[^u]|\\u....)*`;

/** SQL over `events e`: its title, message or data holds the text, in any letter case. */
export function holdsText(text: string, bind: (pattern: string) => string): string {
  const plain = bind(patternOf(text, (character) => [literal(character)]));
  const inJson = patternOf(text, jsonSpellings);
  // The first test of `data` is the quicker one, and rules out nearly all.
  return `(e.title ~ ${plain} or e.message ~ ${plain}
           or e.data ~ ${bind(inJson)} and e.data ~ ${bind(WHOLE_CHARACTERS + inJson)})`;
}

/** The same for its data or scope, from which a title is made. It may also find the word inside an escape. */
export function mayHoldWord(word: string, bind: (pattern: string) => string): string {
  return `(e.data || e.scope) ~ ${bind(patternOf(word, jsonSpellings))}`;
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
