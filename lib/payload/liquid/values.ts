import { Drop } from "liquidjs";
import { elementsOf, isNumber, membersOf } from "@/lib/events/json-text";

/** JSON text that is written out as it is. */
export class JsonText extends Drop {
  readonly #text: string;

  constructor(text: string) {
    super();
    this.#text = text;
  }

  override valueOf(): string {
    return this.#text;
  }
}

/** A number that a double would change. It prints as it came, and compares by Liquid's protocol for that. */
export class ExactNumber extends JsonText {
  equals(other: unknown): boolean {
    return this.geq(other) && this.leq(other);
  }
  gt(other: unknown): boolean {
    return magnitude(this) > magnitude(other);
  }
  geq(other: unknown): boolean {
    return magnitude(this) >= magnitude(other);
  }
  lt(other: unknown): boolean {
    return magnitude(this) < magnitude(other);
  }
  leq(other: unknown): boolean {
    return magnitude(this) <= magnitude(other);
  }
}

function magnitude(value: unknown): number | bigint {
  const plain = value instanceof JsonText ? value.valueOf() : value;
  if (typeof plain !== "string") return typeof plain === "number" ? plain : Number.NaN;
  return /^-?\d{1,400}$/.test(plain) ? BigInt(plain) : Number(plain);
}

export function readNumber(text: string): number | ExactNumber {
  const value = Number(text);
  const faithful = String(value) === text || (text.length <= 15 && !/e/i.test(text));
  return faithful && Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : new ExactNumber(text);
}

const sources = new WeakMap<object, string>();

/** The value of JSON text. An object's members are read when asked for, so a list that nobody uses is never built. */
function readValue(text: string): unknown {
  if (isNumber(text)) return readNumber(text);
  if (text[0] === "{") return readObject(text);
  if (text[0] !== "[") return JSON.parse(text);
  const list = Array.from(elementsOf(text), readValue);
  sources.set(list, text);
  return list;
}

export function readObject(text: string): Record<string, unknown> {
  const object = {};
  for (const member of membersOf(text)) defineLazily(object, member.key, () => readValue(member.text));
  sources.set(object, text);
  return object;
}

export function defineLazily(object: object, key: string, read: () => unknown): void {
  let value: unknown;
  Object.defineProperty(object, key, { enumerable: true, configurable: true, get: () => (value ??= read()) });
}

/** JSON for a value. Whatever came from an event is written as it came. `charge` hears of each piece's length. */
export function writeJson(value: unknown, charge: (length: number) => void = () => {}): string {
  const isObject = typeof value === "object" && value !== null;
  let text: string | undefined;
  if (value instanceof JsonText) text = value.valueOf();
  else if (value instanceof Drop || !isObject) text = JSON.stringify(value?.valueOf()) ?? "null";
  else text = sources.get(value);
  charge(text?.length ?? 2);
  if (text !== undefined) return text;
  if (Array.isArray(value)) return `[${value.map((item) => writeJson(item, charge)).join(",")}]`;
  const members = Object.entries(value as object).map(
    ([key, item]) => `${JSON.stringify(key)}:${writeJson(item, charge)}`,
  );
  return `{${members.join(",")}}`;
}

/** A value as text: a string as it is, nothing for nil, and JSON for the rest. */
export function writeText(value: unknown, charge?: (length: number) => void): string {
  const plain = value instanceof Drop ? value.valueOf() : value;
  if (plain === undefined || plain === null) return "";
  if (typeof plain !== "string") return writeJson(plain, charge);
  charge?.(plain.length);
  return plain;
}
