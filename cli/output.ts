import { styleText } from "node:util";
import Table from "cli-table3";

/** Control characters, and those that reorder text: a terminal would obey them. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
/** JSON.stringify has escaped the others, and its own line breaks must stay. */
const UNPRINTABLE_IN_JSON = /[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

const NO_LINES = Object.fromEntries(
  ["top", "bottom", "left", "right", "mid"].flatMap((side) =>
    ["", "-mid", "-left", "-right"].map((part) => [side + part, ""]),
  ),
);

/** Every command takes `--json`. */
export interface OutputOptions {
  json?: boolean;
}

export type Cell = string | number | null | undefined;

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Names and labels come from users and producers, so they are shown and never obeyed. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, escaped);
}

/** The result of a command: as JSON for a script, or as `forPeople` says it. */
export function show({ json }: OutputOptions, result: unknown, forPeople: () => void): void {
  if (json) console.log(JSON.stringify(result, null, 2).replace(UNPRINTABLE_IN_JSON, escaped));
  else forPeople();
}

export function say(...lines: string[]): void {
  for (const line of lines) console.log(printable(line));
}

export function sayTable(head: string[], rows: Cell[][], whenEmpty = "None."): void {
  if (rows.length === 0) {
    say(whenEmpty);
    return;
  }
  const table = new Table({
    chars: { ...NO_LINES, middle: "  " },
    style: { head: [], border: [], "padding-left": 0, "padding-right": 0, compact: true },
  });
  const cell = (value: Cell): Table.Cell =>
    typeof value === "number" ? { content: figure(value), hAlign: "right" } : printable(value ?? "");
  if (head.length > 0) table.push(head.map((title) => styleText("bold", printable(title), { stream: process.stdout })));
  for (const row of rows) table.push(row.map(cell));
  console.log(table.toString().replace(/ +$/gm, ""));
}

export function figure(number: number): string {
  return number.toLocaleString("en");
}

export function counted(number: number, one: string, many = `${one}s`): string {
  return `${figure(number)} ${number === 1 ? one : many}`;
}

/** In this machine's time zone, to the second. */
export function localTime(iso: string | null): string {
  return iso ? new Date(iso).toLocaleString("sv") : "never";
}
