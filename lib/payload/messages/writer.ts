import type { Fields, Part } from "./words";

interface Facts {
  data: Fields;
  /** The pair's short name. */
  pair?: string;
  /** " in Documents", or nothing. */
  inPair: string;
  account?: string;
  /** The target's. */
  timeZone?: string;
}

/** Words one type of event. Advice goes above lists of files, because a long message is cut at its end. */
export type Writer = (facts: Facts) => { title: Part[]; lines: Part[] };
