// A sender may put any value anywhere. These read one as what is expected, or as nothing.
import { isTable } from "@/lib/base/text";
import { type EventLevel, levelNamed } from "@/lib/events/wording";
import type { SenderEvent } from "./kind";

export type Members = Record<string, unknown>;

export const table = (value: unknown): Members => (isTable(value) ? value : {});

export const tables = (value: unknown): Members[] => (Array.isArray(value) ? value.filter(isTable) : []);

export function text(value: unknown): string | undefined {
  if (typeof value === "number") return String(value);
  return (typeof value === "string" && value.trim()) || undefined;
}

/** The first of these that is text. */
export const firstOf = (...values: unknown[]): string | undefined => values.map(text).find(Boolean);

export function firstLine(value: unknown, most = 100): string | undefined {
  const line = text(value)?.split(/[\r\n]/, 1)[0];
  return line && line.length > most ? `${line.slice(0, most - 1)}…` : line;
}

/** The parts that are there. */
export function joined(parts: (string | undefined | false)[], separator = "\n"): string | undefined {
  return parts.filter(Boolean).join(separator) || undefined;
}

/** The first few of a list, a line each, and how many more there are. */
export function listed<Item>(items: Item[], line: (item: Item) => string | undefined, most = 10): string | undefined {
  return joined([...items.slice(0, most).map(line), items.length > most && `and ${items.length - most} more`]);
}

/** `pull_request` or `SeriesAdd`, in plain words. */
export function inWords(name: string): string {
  return name
    .slice(0, 100)
    .replace(/(?<=[a-z])(?=[A-Z])|[_.]/g, " ")
    .toLowerCase();
}

/** What an object says under the usual names. Of several, the first that says a thing counts. */
export function usualWords(...objects: Members[]): Pick<SenderEvent, "title" | "message" | "level" | "link"> {
  const said = (...names: string[]): string | undefined => {
    for (const fields of objects) for (const name of names) if (text(fields[name])) return text(fields[name]);
    return undefined;
  };
  return {
    title: said("title", "subject"),
    message: said("message", "text", "body", "msg", "content"),
    level: levelNamed(said("level")) ?? levelNamed(said("severity")),
    link: said("link", "url"),
  };
}

/** The members that tell most, of an object that has no title and no message. */
export function tellingWords(fields: Members): string | undefined {
  const { summary, error, reason, description, detail } = fields;
  return firstOf(summary, table(error).message, error, reason, description, detail);
}

/** The first three plain values in an object, each after its name: "host nas, state degraded". */
export function firstValues(fields: Members): string | undefined {
  const found: string[] = [];
  const search = (holder: object, name: string, depth: number): void => {
    for (const [key, value] of Object.entries(holder).slice(0, 20)) {
      if (found.length === 3 || value === null || value === "") continue;
      const label = Array.isArray(holder) ? name : inWords(key);
      if (typeof value !== "object") found.push(`${label} ${firstLine(String(value), 40) ?? ""}`);
      else if (depth < 3) search(value, label, depth + 1);
    }
  };
  search(fields, "", 0);
  return joined(found, ", ");
}

/** Chats have no levels, so senders colour a message: red to yellow for a problem, and green for good news. */
export function levelOfColour(rgb: unknown): EventLevel | undefined {
  if (typeof rgb !== "number") return undefined;
  const [red, green, blue] = [(rgb >> 16) & 255, (rgb >> 8) & 255, rgb & 255];
  if (red > blue + 90 && red >= green) return "problem";
  return green > red + 40 && green > blue + 30 ? "good" : undefined;
}
