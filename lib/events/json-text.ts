// Valid JSON is taken apart by offsets and put together from the same slices, so no value is ever written anew.
import { getOrAdd } from "@/lib/base/memoize";

const LARGE = 64 * 1024;
const MOST_CHARACTERS = 16 * 1024 * 1024;

/**
 * Remembers what `read` made of the last few large texts, since one target after another reads the same event.
 * The garbage collector may take all of it back, so an idle process holds none.
 */
export function onceIfLarge<Result>(read: (text: string) => Result): (text: string) => Result {
  let kept: WeakRef<Map<string, Result>> | undefined;
  return (text) => {
    if (text.length < LARGE) return read(text);
    const results = kept?.deref() ?? new Map<string, Result>();
    kept = new WeakRef(results);
    const characters = [...results.keys()].reduce((sum, { length }) => sum + length, text.length);
    if (characters > MOST_CHARACTERS && !results.has(text)) results.clear();
    return getOrAdd(results, text, () => read(text));
  };
}

export interface Member {
  key: string;
  /** The key as it was written, with its quotes. */
  keyText: string;
  /** The value as it was written. */
  text: string;
}

/** The members of an object, duplicates too, in order. Anything else has none. */
export function* membersOf(json: string): Generator<Member> {
  const { count, at } = indexOf(json);
  for (let index = 0; index < count; index++) yield at(index);
}

/** One member's value as it was written. Of duplicates, the last counts. */
export function memberText(json: string, key: string): string | undefined {
  return indexOf(json).find(key);
}

/** Where an object's members are in its text. A member costs five numbers, and no string until it is asked for. */
export interface MemberIndex {
  count: number;
  at(index: number): Member;
  find(key: string): string | undefined;
}

export const indexOf = onceIfLarge((json): MemberIndex => {
  const hashes: number[] = [];
  /** The start and the end of each key, and of its value. */
  const offsets: number[] = [];
  const opening = skipSpace(json, 0);
  for (let start = json[opening] === "{" ? afterMark(json, opening) : -1; json[start] === '"'; ) {
    const keyEnd = stringEnd(json, start);
    const valueStart = afterMark(json, keyEnd);
    const end = valueEnd(json, valueStart);
    hashes.push(hashOf(keyOf(json.slice(start, keyEnd))));
    offsets.push(start, keyEnd, valueStart, end);
    start = afterMark(json, end);
  }

  function at(index: number): Member {
    const keyText = json.slice(offsets[4 * index], offsets[4 * index + 1]);
    return { key: keyOf(keyText), keyText, text: json.slice(offsets[4 * index + 2], offsets[4 * index + 3]) };
  }
  function find(key: string): string | undefined {
    const hash = hashOf(key);
    for (let index = hashes.length - 1; index >= 0; index--) {
      const member = hashes[index] === hash && at(index);
      if (member && member.key === key) return member.text;
    }
    return undefined;
  }
  return { count: hashes.length, at, find };
});

const keyOf = (keyText: string): string => (keyText.includes("\\") ? JSON.parse(keyText) : keyText.slice(1, -1));

function hashOf(key: string): number {
  let hash = 0;
  for (let at = 0; at < key.length; at++) hash = (Math.imul(hash, 31) + key.charCodeAt(at)) & 0x3fffffff;
  return hash;
}

/** Each member's value as it was written, by its key. */
export function memberTexts(json: string): Record<string, string> {
  return Object.fromEntries(Array.from(membersOf(json), ({ key, text }) => [key, text]));
}

/** The elements of an array, each as it was written. */
export function* elementsOf(json: string): Generator<string> {
  const opening = skipSpace(json, 0);
  if (json[opening] !== "[") return;
  for (let start = afterMark(json, opening); start < json.length && json[start] !== "]"; ) {
    const end = valueEnd(json, start);
    yield json.slice(start, end);
    start = afterMark(json, end);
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

function skipSpace(json: string, from: number): number {
  let at = from;
  while (at < json.length && json.charCodeAt(at) <= 32) at++;
  return at;
}

/** What follows the next bracket, colon or comma. */
const afterMark = (json: string, from: number): number => skipSpace(json, skipSpace(json, from) + 1);

function stringEnd(json: string, start: number): number {
  for (let quote = json.indexOf('"', start + 1); quote >= 0; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return json.length;
}

function valueEnd(json: string, start: number): number {
  let depth = 0;
  let at = start;
  while (at < json.length) {
    const character = json[at] as string;
    if (depth === 0 && (character === "," || character === "}" || character === "]" || character <= " ")) break;
    if (character === "{" || character === "[") depth++;
    else if (character === "}" || character === "]") depth--;
    at = character === '"' ? stringEnd(json, at) : at + 1;
  }
  return at;
}
