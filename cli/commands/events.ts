// The events that came in, and those that were refused.
import { plural } from "@/lib/base/counts";
import { api } from "../api";
import { localTime, showList, showText } from "../output";
import { command, group, limitOption } from "./command";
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
  command("list", "list them, by sender and cause").action(async (options) => {
    showList(options, await api.list("GET /api/refusals"), "Nothing was refused.", (refusal) => ({
      LAST: localTime(refusal.last_at),
      REQUESTS: refusal.count,
      "TOKEN OR SOURCE": refusal.token ?? refusal.source,
      FROM: refusal.address,
      WHY: refusal.detail,
    }));
  }),

  command("clear", "forget them, once the senders are mended")
    .option("--until <time>", "keep those that were refused again after this RFC 3339 time")
    .action(async (options) => {
      const result = await api.call("DELETE /api/refusals", { query: { until: options.until } });
      showText(options, result, `Cleared ${plural(result.cleared, "refusal")}.`);
    }),
]);

export const inbox = group("inbox", "see the rows of the SQL inbox that no worker can take in", [
  command("list", "list them, each with the reason").action(async (options) => {
    const page = await api.list("GET /api/inbox");
    showList(options, page, "No row was refused.", ({ id, detail }) => ({ ID: id, WHY: detail }));
  }),

  command("discard <id>", "delete one, for good").action(async (id, options) => {
    await api.call("DELETE /api/inbox/{id}", { params: { id } });
    showText(options, { id }, `Discarded row ${id}.`);
  }),
]);
