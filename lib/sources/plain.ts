// Text that was written for a terminal or a chat, as plain words.
import { stripVTControlCharacters } from "node:util";
import { nameToEmoji } from "gemoji";

const EMOJI = new Map(Object.entries(nameToEmoji));
/** More than a message can hold. It bounds the time that a huge body takes. */
const MOST_READ = 20_000;

/** The last `most` characters of a program's output, without colours, and without what a progress bar wrote over. */
export function endOfLog(log: string, most: number): string {
  const lines = stripVTControlCharacters(log.slice(-MOST_READ)).split("\n");
  const shown = lines.map((line) => line.split("\r").findLast(Boolean) ?? "").join("\n");
  return shown.slice(-most).toWellFormed();
}

/** A log's cause of failure is at its end. This much fits in every service's message, which would cut off the end. */
export function lastLines(log: string): string {
  const whole = endOfLog(log, MOST_READ).trim();
  const end = whole.split("\n").slice(-12).join("\n").slice(-700).toWellFormed();
  return end === whole ? end : `…${end}`;
}

export const emojiNamed = (name: string): string | undefined => EMOJI.get(name);

/** Addresses and code, in which no mark counts. */
const VERBATIM = /https?:\/\/[^\s*]+|```[^`]*```|`[^`\n]+`/g;
/** The same marks on both sides of some words. `snake_case`, `2 * 3` and `*.log` have none. */
const EMPHASIS = /(?<=^|[\s([])(\*{1,3}|_{1,2}|~{1,2}|\|\|)(?![\s*_~./])([^\n]{1,500}?)(?<!\s)\1(?=$|[\s.,:;!?)\]])/g;
const SHORTCODE = /(?<![\w/]):([\w+-]{1,60}):(?!\d)/g;

/** Undoes the marks that Slack's mrkdwn and Discord's Markdown share or do not clash in. */
export function withoutMarkup(markup: string | undefined): string | undefined {
  // Each verbatim part is set aside, with a NUL in its place, since emphasis may enclose it.
  const verbatim: string[] = [];
  const prose = markup
    ?.slice(0, MOST_READ)
    .replaceAll("\0", "")
    .replace(/\[([^[\]\n]+)\]\(<?(https?:\/\/[^\s<>()]+)>?\)/g, "$1 ($2)")
    .replace(VERBATIM, (part) => {
      verbatim.push(part.replace(/^```(\w+\n)?|^`|`+$/g, ""));
      return "\0";
    });
  return (
    prose &&
    withoutEmphasis(prose)
      .replace(/^#{1,3} /gm, "")
      .replace(SHORTCODE, (code, name) => emojiNamed(name) ?? code)
      .replace(/\\([*_~`|])/g, "$1")
      .replaceAll("\0", () => verbatim.shift() ?? "")
  );
}

function withoutEmphasis(prose: string): string {
  return prose.replace(EMPHASIS, (_whole, _marks, words) => withoutEmphasis(words));
}
