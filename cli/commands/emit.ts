import { createReadStream } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import { countDeliveries, formatCount, plural } from "@/lib/base/counts";
import { WORDING } from "@/lib/events/wording";
import type { Receipt } from "@/lib/ingest/schemas";
import { connect } from "../api";
import { postEvents, postFile } from "../event-lines";
import { type OutputOptions, say, show, withProgress } from "../output";
import { command } from "./options";

interface Options extends OutputOptions {
  data?: string;
  title?: string;
  message?: string;
  level?: string;
  link?: string;
  alert?: string;
  id?: string;
  pair?: string;
  account?: { provider: string; email: string };
  file?: string;
}

export function addEmitCommand(program: Command): void {
  const file = new Option("--file <file>", "a file with one JSON event per line, or a JSON array; - reads stdin");
  command(program, "emit [event]", "hand Tierhook an event, or a file of them")
    .option("--data <json>", "the event's data", json)
    .option("--title <text>", "its title, for a person to read")
    .option("--message <text>", "its message, for a person to read")
    .option("--level <level>", "urgent, problem, good, info or quiet")
    .option("--link <url>", "what a click on the message opens")
    .option("--alert <subject>", "what it is about: the same subject with --level good ends its problem")
    .option("--id <id>", "its event_id, which makes a repeat a duplicate")
    .option("--pair <uid>", "the pair that it is about")
    .option("--account <provider:email>", "the account that it is about", account)
    .addOption(file.conflicts(["data", ...WORDING, "alert", "id", "pair", "account"]))
    .action(async (event: string | undefined, options: Options, self: Command) => {
      if (!event === !options.file) self.error("error: give either an event type or --file");
      const result = options.file ? await emitFile(options.file) : await emitOne(event, options);
      show(options, result, () => sayAccepted(result));
    });
}

async function emitOne(event: string | undefined, options: Options): Promise<Receipt> {
  const { data = "{}", alert, id, pair, account, title, message, level, link } = options;
  const envelope = JSON.stringify({
    event,
    event_id: id,
    source: alert ? { alert } : undefined,
    scope: { pair_id: pair, account },
    title,
    message,
    level,
    link,
  });
  // Spliced in as text: parsing it would round large numbers.
  return postEvents(await connect(), `${envelope.slice(0, -1)},"data":${data}}`);
}

async function emitFile(file: string): Promise<Receipt> {
  const api = await connect();
  const input = file === "-" ? process.stdin : createReadStream(file);
  return withProgress((report) => postFile(api, input, (sent) => report(`${plural(sent, "event")} sent`)));
}

function sayAccepted({ accepted, duplicates, deliveries, event_ids }: Receipt): void {
  const what = accepted === 1 && event_ids.length === 1 ? `event ${event_ids[0]}` : plural(accepted, "event");
  say(`Accepted ${what}, and queued ${countDeliveries(deliveries)}.`);
  if (duplicates > 0) say(`Left out ${formatCount(duplicates)} that Tierhook already had.`);
}

function json(text: string): string {
  try {
    JSON.parse(text);
    return text;
  } catch {
    throw new InvalidArgumentError("It is not JSON.");
  }
}

function account(text: string): Options["account"] {
  const [, provider, email] = /^(?:account:)?([^:]+):(.+)$/.exec(text) ?? [];
  if (!provider || !email) throw new InvalidArgumentError("Write it as gdrive:you@example.com.");
  return { provider, email };
}
