import { styleText } from "node:util";
import stringWidth from "string-width";
import { formatCount } from "@/lib/base/counts";
import { printable } from "@/lib/base/encoding";
import type { Page } from "@/lib/base/paging";

/** Every command takes `--json`. */
export interface OutputOptions {
  json?: boolean;
}

type Cell = string | number | null | undefined;
/** A table's row: each cell under its column's heading. */
export type Row = Record<string, Cell>;

export const THERE_ARE_MORE = "There are more. Raise --limit, or filter.";

/** The result of a command: as JSON for a script, or as `forPeople` says it. */
export function show({ json }: OutputOptions, result: unknown, forPeople: () => void): void {
  if (json) console.log(JSON.stringify(result, null, 2).split("\n").map(printable).join("\n"));
  else forPeople();
}

export function showText(options: OutputOptions, result: unknown, ...lines: string[]): void {
  show(options, result, () => say(...lines));
}

export function showList<Item>(options: OutputOptions, page: Page<Item>, whenEmpty: string, row: (item: Item) => Row) {
  show(options, page, () => {
    sayRows(page.items.map(row), whenEmpty);
    if (page.next_cursor) say("", THERE_ARE_MORE);
  });
}

export function say(...lines: string[]): void {
  for (const line of lines) console.log(printable(line));
}

/** On stderr, so that stdout holds the result alone. */
export function sayAside(...lines: string[]): void {
  for (const line of lines) console.error(printable(line));
}

export function sayRows(rows: Row[], whenEmpty?: string): void {
  sayTable(Object.keys(rows[0] ?? {}), rows.map(Object.values), whenEmpty);
}

export function sayTable(head: string[], rows: Cell[][], whenEmpty = "None."): void {
  if (rows.length === 0) {
    say(whenEmpty);
    return;
  }
  const texts = [head, ...rows].map((row) =>
    row.map((cell) => (typeof cell === "number" ? formatCount(cell) : printable(cell ?? ""))),
  );
  const columns = head.map((_, index) => ({
    width: texts.reduce((widest, row) => Math.max(widest, stringWidth(row[index] ?? "")), 0),
    toRight: typeof rows[0]?.[index] === "number",
  }));
  const [titles = "", ...lines] = texts.map((row) => {
    const cells = columns.map(({ width, toRight }, index) => {
      const text = row[index] ?? "";
      const padding = " ".repeat(width - stringWidth(text));
      return toRight ? padding + text : text + padding;
    });
    return cells.join("  ").trimEnd();
  });
  console.log([styleText("bold", titles, { stream: process.stdout }), ...lines].join("\n"));
}

/** In this machine's time zone, to the second. */
export function localTime(iso: string | null): string {
  return iso ? new Date(iso).toLocaleString("sv") : "never";
}

const TERMINAL_MS = 100;
const LOG_MS = 2000;

type Report = (text: string) => void;

/** Shows long work on stderr: one changing line on a terminal, and a line now and then elsewhere. */
export async function withProgress<Result>(work: (report: Report) => Promise<Result>): Promise<Result> {
  const { stderr } = process;
  const clear = "\r\x1b[K";
  let shownAt = 0;
  try {
    return await work((text) => {
      if (Date.now() - shownAt < (stderr.isTTY ? TERMINAL_MS : LOG_MS)) return;
      shownAt = Date.now();
      stderr.write(stderr.isTTY ? clear + printable(text) : `${printable(text)}\n`);
    });
  } finally {
    if (stderr.isTTY && shownAt) stderr.write(clear);
  }
}
