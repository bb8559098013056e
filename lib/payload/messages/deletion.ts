import type { Writer } from "./message";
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

const SIDES = new Map<unknown, string>([
  ["remote", " from the cloud"],
  ["local", " from the computer"],
]);

/** The figures are either in `breaches`, once per direction, or in `data` itself. */
export const deletionBlocked: Writer = ({ data, inPair }) => {
  const nested = list(data.breaches).slice(0, 4).map(fields);
  const breaches = nested.length > 0 ? nested : [data];
  const [worst = data] = breaches.toSorted((a, b) => (amount(b.count) ?? 0) - (amount(a.count) ?? 0));
  const extent = phrase`${figure(worst.count)} of ${counted(worst.tracked, "file")}` ?? counted(worst.count, "file");
  const share = percent(worst.count, worst.tracked) ?? percent(worst.ratio, 1);
  return {
    level: "urgent",
    title: [`Deletion blocked${inPair}`, joined([extent, share])],
    lines: [
      joined(breaches.map(explain), "\n") || text(data.message, 1000) || "A sync was about to delete many files.",
      joined(["The deletion was held back.", data.pair_paused === true && "The pair is paused until you decide."], " "),
      "If you meant it, approve it in the sync app. If not, reject it, and check that the folder's drive is connected.",
      ...someFiles("Among the files:", worst.sample, worst.count, 5),
    ],
  };
};

function explain({ count, direction, limit, total_in_window, window_seconds }: Fields): Part {
  const addsUp = (amount(total_in_window) ?? 0) > (amount(count) ?? 0);
  const files = counted(count, "file");
  if (!files) return undefined;
  const sentences = [
    `A sync was about to delete ${files}${SIDES.get(direction) ?? ""}.`,
    addsUp && phrase`That makes ${figure(total_in_window)} in ${duration(window_seconds)}.`,
    phrase`The limit is ${figure(limit)}.`,
  ];
  return joined(sentences, " ");
}
