import { CURL, type SourceKind } from "../kind";
import { endOfLog, lastLines } from "../plain";

const MOST_KEPT = 10_000;

/** The output goes through a file, since a command line holds only so much and a pipe would hide the exit status. */
const withOutput = (job: string): string =>
  `${CURL} {address}/start; log=$(mktemp); ${job} >"$log" 2>&1; code=$?; tail -c ${MOST_KEPT} "$log" | ${CURL} --data-binary @- {address}/$code; rm "$log"`;

export const ping: SourceKind = {
  label: "A cron job's ping",
  describes: { type: "`ok`, `failed`, `started`, `log`" },
  setup: {
    cron: [
      {
        text: "Put this in the crontab, with your command for my-job. It reports the start, the exit status and the end of the output.",
        paste: withOutput("my-job"),
      },
      { text: "Or, for the exit status alone, end the job's line with this.", paste: `; ${CURL} {address}/$?` },
    ],
    restic: [
      { text: "Run the backup with this line, with your own folders.", paste: withOutput("restic backup /home") },
    ],
    borgmatic: [
      {
        text: "Add this to its configuration. Before borgmatic 1.8, it goes inside hooks:.",
        paste: "healthchecks:\n  ping_url: {address}",
      },
      {
        text: "Run it with this, or it leaves out Borg's own words on what went wrong.",
        paste: "--monitoring-verbosity 1",
      },
    ],
    systemd: [
      {
        text: "Save this as /etc/systemd/system/my-job-failed@.service, with the job's name for my-job.",
        paste: `[Service]\nType=oneshot\nExecStart=/bin/sh -c 'journalctl -u "%i" -n 50 -o cat | ${CURL} --data-binary @- {address}/fail'`,
      },
      {
        text: "Add this to the job's service with systemctl edit. The last line reports a success, in a service of Type=oneshot.",
        paste: `[Unit]\nOnFailure=my-job-failed@%n.service\n\n[Service]\nExecStartPost=-${CURL} {address}`,
      },
    ],
    Others: [{ text: "Enter this wherever it asks for a healthchecks.io ping URL.", paste: "{address}" }],
  },
  methods: ["GET", "HEAD", "POST", "PUT"],
  answer: () => ({ status: 200, body: "OK" }),
  read({ rest }, body, name) {
    // What comes before the last part is a slug, and so is a last part that is no status.
    const signal = rest.toLowerCase().split("/").at(-1) ?? "";
    const status = /^-?\d+$/.test(signal) ? Number(signal) : undefined;
    const isJson = body.text.length <= MOST_KEPT && body.data === body.text;
    const data = isJson
      ? body.data
      : JSON.stringify({ text: endOfLog(body.text, MOST_KEPT) || undefined, exit_status: status });
    const said = { data, message: lastLines(body.text) };
    if (signal === "start") return [{ ...said, type: "started", title: `${name} started`, level: "quiet" }];
    if (signal === "log") return [{ ...said, type: "log", title: `${name} sent its log`, level: "quiet" }];
    if (status || /^(fail|failed|failure|error)$/.test(signal)) {
      const title = `${name} failed${status ? ` with exit status ${status}` : ""}`;
      return [{ ...said, type: "failed", title, level: "problem" }];
    }
    // It ends a failure if there was one, which cannot be known here.
    return [{ ...said, type: "ok", title: `${name} ran`, level: "quiet", ends: "quiet" }];
  },
};
