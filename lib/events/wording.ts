// The pages import this module, so it uses no package and nothing of Node's.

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

const LEVEL_WORDS = new Map<string, EventLevel>([
  ...EVENT_LEVELS.map((level) => [level, level] as const),
  ...["critical", "crit", "emergency", "emerg", "fatal"].map((word) => [word, "urgent"] as const),
  ...["error", "err", "warning", "warn", "failure", "failed"].map((word) => [word, "problem"] as const),
  ...["ok", "success"].map((word) => [word, "good"] as const),
  ...["debug", "trace"].map((word) => [word, "quiet"] as const),
]);

/** Takes any values and refuses none: long text is cut, and what cannot be used is left out. */
export function readWording(given: Partial<Record<keyof Wording, unknown>>): Wording {
  const read = {
    title: readText(given.title, LONGEST.title),
    message: readText(given.message, LONGEST.message),
    level: readLevel(given.level),
    link: readLink(given.link),
  };
  return Object.fromEntries(Object.entries(read).filter(([, value]) => value));
}

function readLevel(value: unknown): EventLevel | undefined {
  const word = readText(value, 100)?.trim().toLowerCase();
  return word ? (LEVEL_WORDS.get(word) ?? "info") : undefined;
}

function readText(value: unknown, most: number): string | undefined {
  const text = typeof value === "number" || typeof value === "boolean" ? String(value) : value;
  if (typeof text !== "string" || !text.trim()) return undefined;
  const kept = text.length > most ? [...text.slice(0, 2 * most)].slice(0, most).join("") : text;
  // A text column holds no \u0000 and no half of a surrogate pair.
  return kept.toWellFormed().replaceAll("\0", "\uFFFD");
}

function readLink(value: unknown): string | undefined {
  const text = typeof value === "string" ? value.trim() : "";
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) return undefined;
  // It is kept as it was typed, unless that holds something that could end it early in a message.
  const link = /^[!#-;=?-[\]-_a-~]+$/.test(text) ? text : new URL(text).href;
  return link.length <= LONGEST.link ? link : undefined;
}
