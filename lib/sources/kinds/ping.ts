import type { SourceKind } from "../kind";

const MOST_BYTES = 10_000;

export const ping: SourceKind = {
  label: "A cron job's ping",
  describes: { type: "`ok`, `failed`, `started`" },
  setup: [
    {
      sender: "cron",
      steps: [
        {
          text: "End the job's line with this, which reports its exit status.",
          paste: "; curl -fsS -m 10 --retry 5 -o /dev/null {address}/$?",
        },
        {
          text: "Or send its output along, to read it in the message.",
          paste: 'out=$(my-job 2>&1); curl -fsS -m 10 --retry 5 -o /dev/null --data-raw "$out" {address}/$?',
        },
      ],
    },
    {
      sender: "Others",
      steps: [{ text: "Enter this wherever it asks for a healthchecks.io ping URL.", paste: "{address}" }],
    },
  ],
  methods: ["GET", "HEAD", "POST", "PUT"],
  answer: { status: 200, text: "OK" },
  read({ rest, bytes }, body, name) {
    if (!/^(|start|fail|\d{1,10})$/.test(rest)) return [];
    // As a stream, so that a character which the cut splits is left out.
    const message = new TextDecoder().decode(bytes.subarray(0, MOST_BYTES), { stream: true });
    const status = /\d/.test(rest) ? Number(rest) : undefined;
    const isJson = bytes.length <= MOST_BYTES && body.data === body.text;
    const data = isJson ? body.data : JSON.stringify({ text: message || undefined, exit_status: status });
    if (rest === "start") return [{ type: "started", data, title: `${name} started`, message, level: "quiet" }];
    if (rest !== "fail" && !status) {
      // It ends a failure if there was one, which cannot be known here.
      return [{ type: "ok", data, title: `${name} ran`, message, level: "quiet", ends: "quiet" }];
    }
    const title = `${name} failed${status ? ` with exit status ${status}` : ""}`;
    return [{ type: "failed", data, title, message, level: "problem" }];
  },
};
