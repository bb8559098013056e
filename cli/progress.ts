import { printable } from "./printable";

const TERMINAL_MS = 100;
const LOG_MS = 2000;

export type Report = (text: string) => void;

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

export function percent(part: number, whole: number): string {
  return `${Math.floor((100 * part) / Math.max(whole, 1))} %`;
}
