import { styleText } from "node:util";
import Table from "cli-table3";
import { printable } from "./printable";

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

/** The result of a command: as JSON for a script, or as `forPeople` says it. */
export function show({ json }: OutputOptions, result: unknown, forPeople: () => void): void {
  if (json) console.log(JSON.stringify(result, null, 2).split("\n").map(printable).join("\n"));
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
