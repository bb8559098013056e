import type { Fields, Part } from "./words";

export type MessageLevel = "urgent" | "problem" | "good" | "info" | "quiet";

interface Facts {
  data: Fields;
  /** The pair's short name. */
  pair?: string;
  /** " in Documents", or nothing. */
  inPair: string;
  account?: string;
}

/** What to do comes before lists of files, because a long message loses its end. */
export type Writer = (facts: Facts) => { title: Part[]; lines: Part[]; level: MessageLevel };
