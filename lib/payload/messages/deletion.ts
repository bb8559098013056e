import type { Writer } from "./words";
import {
  amount,
  counted,
  duration,
  type Fields,
  fields,
  figure,
  joined,
  list,
  type Part,
  percent,
  phrase,
  someFiles,
  text,
} from "./words";

interface Figures {
  /** These deletions and the recent ones. */
  total: number;
  reason?: "count" | "window" | "share";
  share?: string;
}

const SIDES = new Map<unknown, string>([
  ["remote", " from the cloud"],
  ["local", " from the computer"],
]);

/** The figures are either in `breaches`, once per direction, or in `data` itself. */
export const deletionBlocked: Writer = ({ data, inPair }) => {
  const nested = list(data.breaches).slice(0, 4).map(fields);
  const breaches = nested.length > 0 ? nested : [data];
  const [worst = data] = breaches.toSorted((a, b) => (amount(b.count) ?? 0) - (amount(a.count) ?? 0));
  return {
    title: [`Deletion blocked${inPair}`, headline(worst)],
    lines: [
      joined(breaches.map(explain), "\n") || text(data.message, 1000) || "A sync was about to delete many files.",
      joined(["The deletion was held back.", data.pair_paused === true && "The pair is paused until you decide."], " "),
      "If you meant it, approve it in the sync app. If not, reject it, and check that the folder's drive is connected.",
      ...someFiles("Among the files:", worst.sample, worst.count, 5),
    ],
  };
};

/** The daemon blocks when the deletions in its window pass `limit`, or else when they are too large a share of the pair. */
function figuresOf({ count, recent, limit, total_in_window, tracked, ratio }: Fields): Figures {
  const now = amount(count) ?? 0;
  const total = amount(total_in_window) ?? now + (amount(recent) ?? 0);
  const most = amount(limit);
  const reason = most === undefined ? undefined : now > most ? "count" : total > most ? "window" : "share";
  return { total, reason, share: percent(count, tracked) ?? percent(ratio, 1) };
}

function headline(breach: Fields): Part {
  const { count, tracked, window_seconds } = breach;
  const { total, reason, share } = figuresOf(breach);
  if (reason === "window") return `${counted(total, "file")} in ${duration(window_seconds) ?? "a short time"}`;
  return joined([phrase`${figure(count)} of ${counted(tracked, "file")}` ?? counted(count, "file"), share]);
}

function explain(breach: Fields): Part {
  const { count, direction, limit, window_seconds } = breach;
  const { total, reason, share } = figuresOf(breach);
  const files = counted(count, "file");
  if (!files) return undefined;
  const sentences = [
    `A sync was about to delete ${files}${SIDES.get(direction) ?? ""}.`,
    reason !== "share" &&
      total > (amount(count) ?? total) &&
      `That makes ${figure(total)} in ${duration(window_seconds) ?? "a short time"}.`,
    reason === "share"
      ? phrase`That is ${share} of the pair's files, too large a share to delete at once.`
      : phrase`The limit is ${figure(limit)}.`,
  ];
  return joined(sentences, " ");
}
