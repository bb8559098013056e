import { counted, duration, type Fields, joined, localTime, type Part, phrase, text, type Writer } from "./words";

function diagnosis({ cause, next_step, origin }: Fields): Part[] {
  // The host alone, which reads better than an address that was made unclickable.
  const host = typeof origin === "string" ? text(origin.replace(/^\w+:\/\//, "")) : undefined;
  return [joined([text(cause), text(next_step)], " "), phrase`Receiver: ${host}`];
}

function deadLetters({ dead_letters }: Fields): Part {
  return (
    dead_letters !== 0 && phrase`It has ${counted(dead_letters, "dead letter")}, which you can replay in Tierhook.`
  );
}

function trouble(title: string): Writer {
  return ({ data }) => ({ title: [title], lines: [text(data.cause), text(data.next_step)] });
}

function recovery(title: string, line: string): Writer {
  return () => ({ title: [title], lines: [line] });
}

const missedWatch: Writer = ({ data, timeZone }) => {
  const when = (time: unknown): Part => Date.parse(text(time) ?? "") > 0 && localTime(String(time), timeZone);
  const watch = text(data.watch);
  const expected = phrase`Expected: ${text(data.expected)}.`;
  const outage = phrase`Tierhook itself was out of service from ${when(data.outage_began_at)} to ${when(data.outage_ended_at)}, and may have turned the event away.`;
  if (data.reason === "failed") {
    return { title: ["Job failed", watch], lines: ["Its last run failed, and none has succeeded since.", expected] };
  }
  if (data.reason === "hung") {
    const started = phrase`It started at ${when(data.started_at)} and has not ended.`;
    return {
      title: ["Not finished", watch],
      lines: [started, outage, "If it needs longer, give its watch more grace."],
    };
  }
  const silence = phrase`Nothing has come ${data.last_seen_at === null ? "in its first" : "for"} ${duration(data.silent_seconds)}.`;
  return {
    title: ["Gone quiet", watch],
    lines: [silence, expected, outage ?? "Check that it still runs, and that it can reach Tierhook."],
  };
};

/** The events that Tierhook makes itself. */
export const OWN_WRITERS: Record<string, Writer> = {
  "webhook.test": ({ data }) => ({
    title: ["Test from Tierhook"],
    lines: [text(data.message, 1000) ?? "If you can read this, the target works."],
  }),
  "tierhook.target.down": ({ data }) => ({
    title: ["Target down", text(data.target)],
    lines: [
      ...diagnosis(data),
      data.waiting !== 0 &&
        phrase`${counted(data.waiting, "delivery waits", "deliveries wait")}, and Tierhook keeps trying.`,
      deadLetters(data),
    ],
  }),
  "tierhook.target.recovered": ({ data }) => ({
    title: ["Target recovered", text(data.target)],
    lines: [
      phrase`It works again, after ${duration(data.down_seconds)}.` ?? "It works again.",
      data.waiting !== 0 && phrase`${counted(data.waiting, "delivery is on its", "deliveries are on their")} way.`,
      deadLetters(data),
    ],
  }),
  "tierhook.delivery.dead_lettered": ({ data }) => ({
    title: [`${counted(data.count, "delivery", "deliveries") ?? "Deliveries"} failed for good`, text(data.target)],
    lines: [...diagnosis(data), "Once that is mended, press Replay all on Tierhook's dead letters page."],
  }),
  "tierhook.watch.missed": missedWatch,
  "tierhook.watch.recovered": ({ data }) => ({
    title: ["Back again", text(data.watch)],
    lines: [
      data.reason === "succeeded"
        ? "A run has succeeded."
        : (phrase`It was heard from, after ${duration(data.silent_seconds)} of silence.` ?? "It was heard from."),
    ],
  }),
  "tierhook.backup.failed": trouble("Tierhook's backup failed"),
  "tierhook.backup.recovered": recovery("Tierhook's backups recovered", "They need nothing more from you."),
  "tierhook.disk.low": trouble("Tierhook's disk is nearly full"),
  "tierhook.disk.full": trouble("Tierhook's disk is full"),
  "tierhook.disk.recovered": recovery("Tierhook's disk has room again", "Every event is taken in."),
};
