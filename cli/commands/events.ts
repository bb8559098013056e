// Handing events over, and seeing those that came in and those that were refused.

import { createReadStream } from "node:fs";
import { InvalidArgumentError, Option } from "commander";
import { countDeliveries, formatCount, plural } from "@/lib/base/counts";
import { jsonIn } from "@/lib/base/encoding";
import type { AccountRef } from "@/lib/events/scope";
import { WORDING } from "@/lib/events/wording";
import type { Receipt } from "@/lib/ingest/schemas";
import { api } from "../api";
import { postEvents, postFile } from "../event-file";
import { localTime, say, show, showText, withProgress } from "../output";
import { command, group, limitOption, listCommand } from "./command";
import { eventFilterOf, eventsCommand, showSearch } from "./filters";

export const events = group("events", "list and search the events that came in", [
  eventsCommand("list", "list events, newest first")
    .addOption(limitOption)
    .action(async (options) => {
      await showSearch("GET /api/events", eventFilterOf(options), options, "No event matches.", (event) => ({
        ID: event.event_id,
        "TAKEN IN": localTime(event.received_at),
        EVENT: event.event,
        LEVEL: event.headline?.level,
        TITLE: event.headline?.title,
        TARGETS: [...new Set(event.deliveries.map(({ target_name }) => target_name))].join(", "),
      }));
    }),
]);

export const refusals = group("refusals", "see whose events were refused, and why", [
  listCommand("list them, by sender and cause", "GET /api/refusals", "Nothing was refused.", (refusal) => ({
    LAST: localTime(refusal.last_at),
    REQUESTS: refusal.count,
    "TOKEN OR SOURCE": refusal.token ?? refusal.source,
    FROM: refusal.address,
    WHY: refusal.detail,
  })),

  command("clear", "forget them, once the senders are mended")
    .option("--until <time>", "keep those that were refused again after this RFC 3339 time")
    .action(async (options) => {
      const result = await api.call("DELETE /api/refusals", { query: { until: options.until } });
      showText(options, result, `Cleared ${plural(result.cleared, "refusal")}.`);
    }),
]);

export const inbox = group("inbox", "see the rows of the SQL inbox that no worker can take in", [
  listCommand("list them, each with the reason", "GET /api/inbox", "No row was refused.", (row) => ({
    ID: row.id,
    WHY: row.detail,
  })),

  command("discard <id>", "delete one, for good").action(async (id, options) => {
    await api.call("DELETE /api/inbox/{id}", { params: { id } });
    showText(options, { id }, `Discarded row ${id}.`);
  }),
]);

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
  if (jsonIn(text) === undefined) throw new InvalidArgumentError("It is not JSON.");
  return text;
}

function account(text: string): AccountRef {
  const [, provider, email] = /^(?:account:)?([^:]+):(.+)$/.exec(text) ?? [];
  if (!provider || !email) throw new InvalidArgumentError("Write it as gdrive:you@example.com.");
  return { provider, email };
}
