import { createReadStream } from "node:fs";
import { InvalidArgumentError, Option } from "commander";
import { countDeliveries, formatCount, plural } from "@/lib/base/counts";
import type { AccountRef } from "@/lib/events/scope";
import { WORDING } from "@/lib/events/wording";
import type { Receipt } from "@/lib/ingest/schemas";
import { api } from "../api";
import { postEvents, postFile } from "../event-file";
import { say, show, withProgress } from "../output";
import { command } from "./command";

const fileOption = new Option("--file <file>", "a file with one JSON event per line, or a JSON array; - reads stdin");

export const emit = command("emit [event]", "hand Tierhook an event, or a file of them")
  .option("--data <json>", "the event's data", json)
  .option("--title <text>", "its title, for a person to read")
  .option("--message <text>", "its message, for a person to read")
  .option("--level <level>", "urgent, problem, good, info or quiet")
  .option("--link <url>", "what a click on the message opens")
  .option("--alert <subject>", "what it is about: the same subject with --level good ends its problem")
  .option("--id <id>", "its event_id, which makes a repeat a duplicate")
  .option("--pair <uid>", "the pair that it is about")
  .option("--account <provider:email>", "the account that it is about", account)
  .addOption(fileOption.conflicts(["data", ...WORDING, "alert", "id", "pair", "account"]))
  .action(async (event, { json, file, data = "{}", alert, id, pair, account, ...wording }, self) => {
    if (!event === !file) self.error("error: give either an event type or --file");
    const source = alert ? { alert } : undefined;
    const envelope = { event, event_id: id, source, scope: { pair_id: pair, account }, ...wording };
    const receipt = file ? await emitFile(file) : await emitOne(envelope, data);
    show({ json }, receipt, () => sayAccepted(receipt));
  });

function emitOne(envelope: object, data: string): Promise<Receipt> {
  // Spliced in as text: parsing it would round large numbers.
  return postEvents(api, `${JSON.stringify(envelope).slice(0, -1)},"data":${data}}`);
}

function emitFile(file: string): Promise<Receipt> {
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

function account(text: string): AccountRef {
  const [, provider, email] = /^(?:account:)?([^:]+):(.+)$/.exec(text) ?? [];
  if (!provider || !email) throw new InvalidArgumentError("Write it as gdrive:you@example.com.");
  return { provider, email };
}
