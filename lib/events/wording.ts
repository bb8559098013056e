// The pages import this module, so it uses no package and nothing of Node's.
import { storable } from "@/lib/base/encoding";

/** How much an event matters, from least to most. */
export const EVENT_LEVELS = ["quiet", "info", "good", "problem", "urgent"] as const;
export type EventLevel = (typeof EVENT_LEVELS)[number];

/** What a producer says of an event for a person to read. A member that it left out is absent or null. */
export interface Wording {
  title?: string | null;
  message?: string | null;
  /** As it was given. `levelOf` gives the one that counts. */
  level?: EventLevel | null;
  link?: string | null;
}

/** The same names in a request, in the table `events` and in both envelopes. */
export const WORDING = ["title", "message", "level", "link"] as const;

export const NO_WORDS: Wording = { title: undefined, message: undefined, link: undefined };

const LONGEST = { title: 250, message: 4000, link: 2000 };

const OTHER_WORDS: Record<EventLevel, string[]> = {
  urgent: ["critical", "crit", "emergency", "emerg", "fatal", "alert", "page", "disaster", "severe"],
  problem: ["error", "err", "warning", "warn", "failure", "failed", "fail", "down", "high", "major"],
  good: ["ok", "success"],
  info: ["notice", "normal", "low"],
  quiet: ["debug", "trace"],
};
const LEVEL_WORDS = new Map(
  EVENT_LEVELS.flatMap((level) => [level, ...OTHER_WORDS[level]].map((word) => [word, level] as const)),
);

/** Takes any values and refuses none: long text is cut, and what cannot be used is left out. */
export function readWording(given: Partial<Record<keyof Wording, unknown>>): Wording {
  return {
    title: readText(given.title, LONGEST.title),
    message: readText(given.message, LONGEST.message),
    level: readText(given.level, 100) ? (levelNamed(given.level) ?? "info") : undefined,
    link: readLink(given.link),
  };
}

/** The level that a word such as `error` stands for, if it is a known one. */
export function levelNamed(word: unknown): EventLevel | undefined {
  return LEVEL_WORDS.get(readText(word, 100)?.trim().toLowerCase() ?? "");
}

function readText(value: unknown, most: number): string | undefined {
  const text = typeof value === "number" || typeof value === "boolean" ? String(value) : value;
  if (typeof text !== "string" || !text.trim()) return undefined;
  return storable(text.length > most ? [...text.slice(0, 2 * most)].slice(0, most).join("") : text);
}

function readLink(value: unknown): string | undefined {
  const text = typeof value === "string" ? value.trim() : "";
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) return undefined;
  // It is kept as it was typed, unless that holds something that could end it early in a message.
  const link = /^[!#-;=?-[\]-_a-~]+$/.test(text) ? text : new URL(text).href;
  return link.length <= LONGEST.link ? link : undefined;
}
