import { Drop } from "liquidjs";
import { elementsOf, indexOf, isNumber, type MemberIndex, membersOf, onceIfLarge } from "@/lib/events/json-text";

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

/** On an object or a list from an event: the text that it came as. */
const SOURCE = Symbol();
type Sourced = { [SOURCE]?: string };

/** The value of JSON text. An object's members are read when asked for, so a list that nobody uses is never built. */
function readValue(text: string): unknown {
  if (text[0] === '"') return text.includes("\\") ? JSON.parse(text) : text.slice(1, -1);
  if (isNumber(text)) return readNumber(text);
  if (text[0] === "{") return lazyObject(text);
  if (text[0] !== "[") return JSON.parse(text);
  const list: unknown[] & Sourced = Array.from(elementsOf(text), readValue);
  list[SOURCE] = text;
  return list;
}

/** Going through more would hold the process up, and no template could do it in its time. */
const MOST_MEMBERS_LISTED = 100_000;

class Members {
  #index?: MemberIndex;
  #texts?: Map<string, string>;
  #values?: Map<string, unknown>;

  constructor(readonly text: string) {}

  get index(): MemberIndex {
    this.#index ??= indexOf(this.text);
    return this.#index;
  }

  /** Undefined for no such member. */
  value(key: string): unknown {
    this.#values ??= new Map();
    if (!this.#values.has(key)) {
      const text = this.#texts ? this.#texts.get(key) : this.index.find(key);
      this.#values.set(key, text && readValue(text));
    }
    return this.#values.get(key);
  }

  /** In the order of a plain object's. */
  keys(): string[] {
    if (this.index.count > MOST_MEMBERS_LISTED) throw new Error("object size limit exceeded");
    this.#texts ??= new Map(Array.from(membersOf(this.text), ({ key, text }) => [key, text]));
    return Object.keys(Object.fromEntries(this.#texts));
  }
}

const MEMBERS = Symbol();

const AS_OBJECT: ProxyHandler<Members> = {
  get(members, key) {
    if (typeof key === "symbol") return key === SOURCE ? members.text : key === MEMBERS ? members : undefined;
    const value = members.value(key);
    return value === undefined ? Reflect.get(Object.prototype, key) : value;
  },
  has: (members, key) => typeof key === "string" && members.value(key) !== undefined,
  getOwnPropertyDescriptor(members, key) {
    const value = typeof key === "string" ? members.value(key) : undefined;
    return value === undefined ? undefined : { value, enumerable: true, configurable: true };
  },
  getPrototypeOf: () => Object.prototype,
  ownKeys: (members) => members.keys(),
};

/** A proxy, because an object may have a million members of which one is read. */
function lazyObject(text: string): Record<string, unknown> {
  return new Proxy(new Members(text), AS_OBJECT) as never;
}

export const readObject = onceIfLarge(lazyObject);

/** How many members an event's object has, if they are so many that Liquid must not count them by listing them. */
export function sizeIfWide(value: unknown): number | undefined {
  const count = (value as { [MEMBERS]?: Members } | undefined)?.[MEMBERS]?.index.count;
  return count && count > 1000 ? count : undefined;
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
  else text = (value as Sourced)[SOURCE];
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
