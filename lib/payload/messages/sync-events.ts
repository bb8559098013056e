// Words for the events of the sync daemon.
import {
  amount,
  baseName,
  bytes,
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
  type Writer,
} from "./words";

const SIDES = new Map<unknown, string>([
  ["remote", " from the cloud"],
  ["local", " from the computer"],
]);

/** The figures are either in `breaches`, once per direction, or in `data` itself. */
const deletionBlocked: Writer = ({ data, inPair }) => {
  const nested = list(data.breaches).slice(0, 4).map(fields);
  const breaches = nested.length > 0 ? nested : [data];
  const [worst = data] = breaches.toSorted((a, b) => (amount(b.count) ?? 0) - (amount(a.count) ?? 0));
  const reasons = breaches.map((breach) => describeBreach(breach).reason);
  return {
    title: [`Deletion blocked${inPair}`, describeBreach(worst).headline],
    lines: [
      joined(reasons, "\n") || text(data.message, 1000) || "A sync was about to delete many files.",
      joined(["The deletion was held back.", data.pair_paused === true && "The pair is paused until you decide."], " "),
      "If you meant it, approve it in the sync app. If not, reject it, and check that the folder's drive is connected.",
      ...someFiles("Among the files:", worst.sample, worst.count, 5),
    ],
  };
};

/** The daemon blocks when the deletions in its window pass `limit`, or else when they are too large a share of the pair. */
function describeBreach(breach: Fields): { headline: Part; reason: Part } {
  const { count, recent, limit, total_in_window, window_seconds, tracked, ratio, direction } = breach;
  const now = amount(count) ?? 0;
  const total = amount(total_in_window) ?? now + (amount(recent) ?? 0);
  const most = amount(limit);
  const fitsAlone = most !== undefined && now <= most;
  const isByShare = fitsAlone && total <= most;

  const files = counted(count, "file");
  const share = percent(count, tracked) ?? percent(ratio, 1);
  const inWindow = `in ${duration(window_seconds) ?? "a short time"}`;
  const ofPair = joined([phrase`${figure(count)} of ${counted(tracked, "file")}` ?? files, share]);
  const why = isByShare
    ? [phrase`That is ${share} of the pair's files, too large a share to delete at once.`]
    : [
        total > (amount(count) ?? total) && `That makes ${figure(total)} ${inWindow}.`,
        phrase`The limit is ${figure(limit)}.`,
      ];
  return {
    headline: fitsAlone && !isByShare ? `${counted(total, "file")} ${inWindow}` : ofPair,
    reason: files && joined([`A sync was about to delete ${files}${SIDES.get(direction) ?? ""}.`, ...why], " "),
  };
}

/** Producers report errors as a count, a list or a text. Any value that does not plainly say "none" counts as errors. */
function errorsIn(value: unknown): string | undefined {
  const count = Array.isArray(value) ? value.length : value;
  return !count || amount(count) === 0 ? undefined : (counted(count, "error") ?? "errors");
}

const syncCompleted: Writer = ({ data, inPair }) => {
  const files = fields(data.files);
  const errors = errorsIn(data.errors);
  // A list that was cut does not say how many there are.
  const conflicted = list(files.conflicted).length;
  const conflicts = conflicted > 0 && (data.files_truncated ? "conflicts" : counted(conflicted, "conflict"));
  const changes = ["uploaded", "downloaded", "deleted"].map(
    (kind) => amount(data[kind]) !== 0 && phrase`${figure(data[kind])} ${kind}`,
  );
  const folders = amount(data.mkdirs) !== 0 && phrase`${counted(data.mkdirs, "folder")} made`;
  const idle = amount(data.uploaded) === 0 && "no changes";
  return {
    title: [`Sync finished${inPair}`, joined([errors, conflicts, ...changes]) || folders || idle],
    lines: [
      errors && "Some files were not synced. The sync app's log says which, and why.",
      phrase`It took ${duration(data.duration_seconds)}.`,
      ...someFiles("In conflict:", files.conflicted, undefined, 3),
      ...someFiles("Deleted:", files.deleted, data.deleted, 3),
      ...someFiles("Uploaded:", files.uploaded, data.uploaded, 3),
      ...someFiles("Downloaded:", files.downloaded, data.downloaded, 3),
    ],
  };
};

const aboutPair =
  (what: string, line: string): Writer =>
  ({ data, pair }) => ({
    title: [`Pair ${what}`, pair],
    lines: [line, phrase`Status: ${text(data.status ?? data.state)}`, phrase`Reason: ${text(data.reason)}`],
  });

function aboutAccount(what: string, ...lines: string[]): Writer {
  return ({ account }) => ({ title: [what, account], lines });
}

const aboutFile =
  (what: string): Writer =>
  ({ data, inPair }) => ({
    title: [`File ${what}${inPair}`, baseName(data.path)],
    lines: [joined([text(data.path) ?? phrase`A ${text(data.extension)} file`, bytes(data.size)])],
  });

const aboutActivity =
  (what: string, advice?: string): Writer =>
  ({ data }) => ({
    title: [joined([`Syncing ${what}`, data.account_id === null ? "all accounts" : text(data.account_id)], " for ")],
    lines: [
      phrase`This affects ${counted(data.pairs, "pair")}.`,
      amount(data.cancelled) !== 0 && phrase`${counted(data.cancelled, "transfer was", "transfers were")} cancelled.`,
      advice,
    ],
  });

const TRANSFERS = new Map<unknown, string>(Object.entries({ upload: "Uploading", download: "Downloading" }));

export const SYNC_WRITERS: Record<string, Writer> = {
  "deletion.blocked": deletionBlocked,
  "sync.failed": ({ data, inPair }) => ({
    title: [`Sync failed${inPair}`],
    lines: [
      text(data.error, 1000),
      phrase`It failed during: ${text(data.phase)?.replaceAll("_", " ")}.`,
      "Changes may not be synced until this is mended. The sync app's log has the details.",
    ],
  }),
  "account.auth_failed": aboutAccount(
    "Sign-in needed",
    "The provider no longer accepts this account's sign-in, so its folders do not sync.",
    "Sign in again in the sync app.",
  ),
  "sync.started": ({ inPair }) => ({
    title: [`Sync started${inPair}`],
    lines: ["Looking for changes."],
  }),
  "sync.completed": syncCompleted,
  "conflict.detected": ({ data, inPair }) => ({
    title: [`Conflict${inPair}`, baseName(data.path)],
    lines: [
      `${text(data.path) ?? "A file"} changed both on the computer and in the cloud.`,
      "Choose which copy to keep in the sync app.",
    ],
  }),
  "conflict.resolved": ({ data, inPair }) => ({
    title: [`Conflict resolved${inPair}`, baseName(data.path)],
    lines: [`${text(data.path) ?? "The file"} syncs again.`],
  }),
  "pair.added": aboutPair("added", "Its folder will be kept in sync."),
  "pair.removed": aboutPair("removed", "Its folder is no longer kept in sync."),
  "pair.paused": aboutPair("paused", "It does not sync until you resume it in the sync app."),
  "pair.resumed": aboutPair("resumed", "It syncs again."),
  "pair.status_changed": aboutPair("status changed", "The sync app shows what it is doing now."),
  "account.added": aboutAccount("Account added", "Its folders can now be synced."),
  "account.removed": aboutAccount("Account removed", "Its folders no longer sync."),
  "daemon.started": () => ({ title: ["Sync daemon started"], lines: ["It is watching for changes."] }),
  "daemon.stopping": () => ({
    title: ["Sync daemon stopping"],
    lines: ["Nothing syncs until it starts again."],
  }),
  "activity.stopped": aboutActivity("stopped", "Resume it in the sync app when you are ready."),
  "activity.resumed": aboutActivity("resumed"),
  "file.uploaded": aboutFile("uploaded"),
  "file.downloaded": aboutFile("downloaded"),
  "file.deleted": aboutFile("deleted"),
  "file.moved": aboutFile("moved"),
  "transfer.progress": ({ data, inPair }) => ({
    title: [
      `${TRANSFERS.get(data.direction) ?? "Transferring"}${inPair}`,
      joined([baseName(data.path), percent(data.bytes, data.total)]),
    ],
    lines: [
      text(data.path),
      joined([phrase`${bytes(data.bytes)} of ${bytes(data.total)}`, phrase`${bytes(data.speed)}/s`]),
    ],
  }),
};
