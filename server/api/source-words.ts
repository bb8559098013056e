// What the page and the command both say of a source and of a job.
import { formatDuration } from "@/lib/base/counts";
import type { ItemOf } from "./client/pages";

type Source = ItemOf<"GET /api/sources">;

/** Fills `{address}`, `{host}`, `{port}` and `{key}` into a line to paste. `server` is the URL that Tierhook was reached at. */
export function filledIn(text: string, { kind, path, mail_port }: Source, server: string): string {
  const { hostname: host, port, protocol } = new URL(server);
  const key = path?.slice("/in/".length) ?? "<key>";
  // Any domain works, but devices refuse one that does not look like a domain.
  const domain = /\.[a-z]+$/.test(host) ? host : "tierhook.invalid";
  const values: Record<string, unknown> =
    kind === "mail"
      ? { host, key, address: `${key}@${domain}`, port: mail_port ?? "<TIERHOOK_MAIL_PORT>" }
      : { host, key, address: `${server}/in/${key}`, port: port || (protocol === "https:" ? 443 : 80) };
  return text.replace(/\{(address|host|port|key)\}/g, (_, name) => String(values[name]));
}

/** What a message of free text counts as when it states no level, for each `level` of its source. */
export const LEVEL_WORDS = {
  unset: "Worth telling, but no problem",
  info: "Routine: not for those who hear only problems",
  problem: "A problem",
  urgent: "Urgent, as is all its bad news",
};

export function levelOfSource({ kind, level }: Pick<Source, "kind" | "level">): keyof typeof LEVEL_WORDS {
  return level ?? (kind === "mail" ? "problem" : "unset");
}

/** "6 min (5 min to 7 min)", of the last run and of the recent ones. Nothing for a job that sends no `/start`. */
export function runsInWords(run_seconds: number[] = []): string | undefined {
  if (run_seconds.length === 0) return undefined;
  const inWords = (seconds = 0): string => (seconds < 1 ? "under 1 s" : formatDuration(seconds));
  const [last, least, most] = [run_seconds[0], Math.min(...run_seconds), Math.max(...run_seconds)].map(inWords);
  return least === most ? last : `${last} (${least} to ${most})`;
}
