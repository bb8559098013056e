// Any member of an event may be missing or of the wrong kind. These give undefined then, and the message does without.
import { remembered } from "@/lib/base/memoize";
import { cut } from "../cut";
import { aroundAddresses } from "../links";
import { ExactNumber, writeText } from "../liquid/values";

export type Fields = Record<string, unknown>;
/** A part of a message, or nothing. */
export type Part = string | undefined | false;

interface Facts {
  data: Fields;
  /** The pair's short name. */
  pair?: string;
  /** " in Documents", or nothing. */
  inPair: string;
  account?: string;
  /** The target's. */
  timeZone?: string;
}

/** Words one type of event. Advice goes above lists of files, because a long message is cut at its end. */
export type Writer = (facts: Facts) => { title: Part[]; lines: Part[] };

const numbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });

export function fields(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

export function list(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** One line, which cannot pose as another line or turn the text around. */
function oneLine(value: unknown, limit: number): string {
  return cut(writeText(value), limit)
    .toWellFormed()
    .replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]+/gu, " ")
    .trim();
}

/** A zero-width space keeps an app from making a link of it. */
const unlinked = (line: string): string => line.replace(/:(?=\/\/)|\bwww(?=\.)/gi, "$&\u200b");

/** A value that a stranger may have chosen, such as a file's name, as one line that holds no link. */
export function text(value: unknown, limit = 300): string | undefined {
  return unlinked(oneLine(value, limit)) || undefined;
}

/** A sender's own words as one line. Its http and https addresses stay whole, so that they open and copy. */
export function sentence(value: unknown, limit = 300): string | undefined {
  return aroundAddresses(oneLine(value, limit), unlinked) || undefined;
}

/** Text that was written as a message, and so keeps its lines. */
export function paragraphs(value: string | null | undefined, limit: number): string | undefined {
  const lines = cut(value ?? "", limit).split(/\r\n?|\n/);
  const kept = lines.map((line) => sentence(line, limit) ?? "").join("\n");
  return kept.replace(/\n{3,}/g, "\n\n").trim() || undefined;
}

/** A number, also one that a script sent as text. */
export function amount(value: unknown): number | undefined {
  if (typeof value === "string" && /^\s*-?\d{1,15}(\.\d+)?\s*$/.test(value)) return Number(value);
  return typeof value === "number" ? value : undefined;
}

export function figure(value: unknown): string | undefined {
  if (value instanceof ExactNumber) return text(value, 40);
  const number = amount(value);
  return number === undefined ? undefined : numbers.format(number);
}

export function counted(value: unknown, one: string, many = `${one}s`): string | undefined {
  const count = figure(value);
  return count && `${count} ${amount(value) === 1 ? one : many}`;
}

/** Rounded down, so that 999 of 1,000 is not "100 %". A share that rounds to 0 is "under 1 %". */
export function percent(ofPart: unknown, ofWhole: unknown): string | undefined {
  const [part, whole] = [amount(ofPart), amount(ofWhole)];
  if (part === undefined || whole === undefined || whole <= 0) return undefined;
  const share = Math.floor((part * 100) / whole + 1e-9);
  return share === 0 && part > 0 ? "under 1 %" : `${share} %`;
}

export function bytes(value: unknown): string | undefined {
  const size = amount(value);
  if (size === undefined) return undefined;
  const power = Math.min(4, Math.floor(Math.log10(Math.max(size, 1)) / 3));
  return power === 0 ? counted(size, "byte") : `${figure(size / 1000 ** power)} ${"kMGT"[power - 1]}B`;
}

export function duration(value: unknown): string | undefined {
  const seconds = amount(value);
  if (seconds === undefined) return undefined;
  if (seconds < 120) return counted(seconds, "second");
  if (seconds < 7200) return counted(Math.round(seconds / 60), "minute");
  return seconds < 172_800 ? counted(Math.round(seconds / 3600), "hour") : counted(Math.round(seconds / 86_400), "day");
}

export function joined(parts: Part[], separator = ", "): string {
  return parts.filter(Boolean).join(separator);
}

/** A template tag for a phrase that is left out when one of its values is missing. */
export function phrase(strings: TemplateStringsArray, ...values: Part[]): string | undefined {
  return values.every(Boolean) ? String.raw({ raw: strings }, ...values) : undefined;
}

/** The last part of a path. */
export function baseName(path: unknown): string | undefined {
  return typeof path === "string" ? text(path.slice(-1000).split(/[/\\]/).findLast(Boolean), 60) : undefined;
}

/** The first few of `paths`, and how many more there are of `total`. */
export function someFiles(heading: string, paths: unknown, total: unknown, shown: number): Part[] {
  const all = list(paths);
  if (all.length === 0) return [];
  const more = Math.max(amount(total) ?? 0, all.length) - Math.min(shown, all.length);
  return [
    heading,
    ...all.slice(0, shown).map((path) => phrase`• ${text(path)}`),
    more > 0 && `and ${figure(more)} more`,
  ];
}

const PARTS = { year: "numeric", month: "2-digit", day: "2-digit", hour: "2-digit", minute: "2-digit" } as const;

/** Each of the two locales knows the names of its own continent's zones, and writes GMT+2 for the others. */
const formatsIn = remembered((zone) => {
  const options = { ...PARTS, hourCycle: "h23", timeZoneName: "short", timeZone: zone || undefined } as const;
  return ["en-US", "en-GB"].map((locale) => new Intl.DateTimeFormat(locale, options));
});

/** Such as "2026-08-20 14:34 CEST". Without a zone, in the server's. */
export function localTime(time: string | number, timeZone = ""): string {
  let parts: Record<string, string> = {};
  for (const format of formatsIn(timeZone)) {
    parts = Object.fromEntries(format.formatToParts(new Date(time)).map(({ type, value }) => [type, value]));
    if (!parts.timeZoneName?.startsWith("GMT")) break;
  }
  return `${parts.year}-${parts.month}-${parts.day} ${parts.hour}:${parts.minute} ${parts.timeZoneName}`;
}
