// What the commands on events and on deliveries share: their filters, and a list that may take long to search.
import { Option } from "commander";
import { notFound, TierhookError } from "@/lib/base/errors";
import { CATEGORIES, STATES } from "@/lib/events/delivery";
import { EVENT_LEVELS } from "@/lib/events/wording";
import type { DeliveryFilter, EventFilter } from "@/lib/history/filter";
import type { QueryOf } from "@/server/api/client/calls";
import { type ItemOf, preparePage, readPages } from "@/server/api/client/pages";
import { api } from "../api";
import { localTime, type Row, say, sayRows, show, THERE_ARE_MORE, withProgress } from "../output";
import { command, instant, type OptionsOf } from "./command";

/** A command that takes the filters of events. */
export function eventsCommand<Usage extends string>(usage: Usage, description: string) {
  return command(usage, description)
    .option("--search <text>", "the beginning of an event id, or part of a title, data, type, pair, account or target")
    .option("--event <type>", "an event type, or prefix.*")
    .option("--event-id <id>", "one event")
    .option("--level <levels>", `one or more of ${EVENT_LEVELS.join(",")}`)
    .option("--pair <uid>", "one pair")
    .option("--account <email>", "one account")
    .option("--since <time>", "a date, an RFC 3339 time, or an age such as 90m, 12h or 7d", instant)
    .option("--until <time>", "likewise; a day or a minute counts whole", instant);
}

export function eventFilterOf(options: OptionsOf<typeof eventsCommand>): EventFilter {
  const { event, level, pair, account, since, until, eventId, search } = options;
  return { event, level, pair, account, since, until, event_id: eventId, q: search };
}

/** A command that takes those, and the filters of deliveries. */
export function deliveriesCommand<Usage extends string>(usage: Usage, description: string) {
  return eventsCommand(usage, description)
    .option("--target <target>", "a target's name, key or id")
    .option("--state <states>", `one or more of ${STATES.join(",")}`)
    .addOption(new Option("--category <category>", "why it failed").choices(CATEGORIES))
    .option("--cause <cause>", "the status or error code that it failed with")
    .option("--finished-since <time>", "by when it became delivered, dead or discarded", instant)
    .option("--finished-until <time>", "likewise", instant);
}

export async function deliveryFilterOf(options: OptionsOf<typeof deliveriesCommand>): Promise<DeliveryFilter> {
  const { state, category, cause, finishedSince: finished_since, finishedUntil: finished_until } = options;
  // An empty value is passed on and refused: it must not turn into "everything".
  const target = options.target === undefined ? undefined : await laneId(options.target);
  return { ...eventFilterOf(options), target, state, category, cause, finished_since, finished_until };
}

/** The id of the lane with this name, key or id. */
export async function laneId(target: string): Promise<string> {
  const lanes = (await api.list("GET /api/targets", { removed: true })).items;
  const named = lanes.filter(({ name, target_key }) => target === name || target === target_key);
  if (named.length > 1) {
    const keys = named.map(({ target_key }) => `'${target_key}'`).join(" or ");
    throw new TierhookError("invalid", `Several targets are named ${target}. Give its key: ${keys}.`);
  }
  const lane = named[0] ?? lanes.find(({ id }) => id === target);
  if (!lane) throw notFound(`target "${target}"`);
  return lane.id;
}

/** Prints a list. A long search shows its progress, and prints matches as it finds them, so Ctrl-C loses none. */
export async function showSearch<Name extends "GET /api/events" | "GET /api/deliveries">(
  name: Name,
  query: QueryOf<Name>,
  options: { json?: boolean; limit: number },
  whenEmpty: string,
  row: (item: ItemOf<Name>) => Row,
): Promise<void> {
  const unsaid: ItemOf<Name>[] = [];
  const page = await withProgress((report) =>
    readPages(api.send, preparePage(name, query), options.limit, ({ items, searched }) => {
      unsaid.push(...items);
      if (!searched) return;
      if (!options.json && unsaid.length > 0) {
        if (process.stderr.isTTY) process.stderr.write("\r\x1b[K");
        sayRows(unsaid.splice(0).map(row));
      }
      report(`Searched ${Math.floor(100 * searched.share)} %, back to ${localTime(searched.back_to)}`);
    }),
  );
  show(options, page, () => {
    if (unsaid.length > 0 || page.items.length === 0) sayRows(unsaid.map(row), whenEmpty);
    if (page.next_cursor) say("", THERE_ARE_MORE);
  });
}
