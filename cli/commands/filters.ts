import { type Command, InvalidArgumentError, Option } from "commander";
import { notFound, TierhookError } from "@/lib/base/errors";
import { EVENT_LEVELS } from "@/lib/events/wording";
import type { EventFilter } from "@/lib/history/events/filter";
import type { QueryOf } from "@/server/api/client/calls";
import { type ItemOf, preparePage, readPages } from "@/server/api/client/pages";
import type { Api } from "../api";
import { localTime, type OutputOptions, percent, say, sayTable, show, withProgress } from "../output";

const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export type EventOptions = Omit<EventFilter, "event_id" | "q"> & { eventId?: string; search?: string };

export function withEventFilters(target: Command): Command {
  return target
    .option("--search <text>", "the beginning of an event id, or part of a title, data, type, pair, account or target")
    .option("--event <type>", "an event type, or prefix.*")
    .option("--event-id <id>", "one event")
    .option("--level <levels>", `one or more of ${EVENT_LEVELS.join(",")}`)
    .option("--pair <uid>", "one pair")
    .option("--account <email>", "one account")
    .option("--since <time>", "a date, an RFC 3339 time, or an age such as 90m, 12h or 7d", instant)
    .option("--until <time>", "likewise; a day or a minute counts whole", instant);
}

export function eventFilterOf(options: EventOptions): EventFilter {
  const { event, level, pair, account, since, until, eventId, search } = options;
  return { event, level, pair, account, since, until, event_id: eventId, q: search };
}

export function limitOption(): Option {
  return new Option("--limit <count>", "how many").default(50).argParser((text) => {
    if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
    return Number(text);
  });
}

export function instant(text: string): string {
  const [, count, unit] = /^(\d{1,5})([smhd])$/.exec(text) ?? [];
  return unit ? new Date(Date.now() - Number(count) * UNIT_MS[unit as keyof typeof UNIT_MS]).toISOString() : text;
}

/** The id of the lane with this name, key or id. */
export async function laneId(api: Api, target: string): Promise<string> {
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

interface Columns<Item> {
  head: string[];
  row(item: Item): Parameters<typeof sayTable>[1][number];
  whenEmpty: string;
}

/** Prints a list. A long search shows its progress, and prints matches as it finds them, so Ctrl-C loses none. */
export async function listOut<Name extends "GET /api/events" | "GET /api/deliveries">(
  api: Api,
  name: Name,
  query: QueryOf<Name>,
  options: OutputOptions & { limit: number },
  { head, row, whenEmpty }: Columns<ItemOf<Name>>,
): Promise<void> {
  const unsaid: ItemOf<Name>[] = [];
  const page = await withProgress((report) =>
    readPages(api.send, preparePage(name, query), options.limit, ({ items, searched }) => {
      unsaid.push(...items);
      if (!searched) return;
      if (!options.json && unsaid.length > 0) {
        if (process.stderr.isTTY) process.stderr.write("\r\x1b[K");
        sayTable(head, unsaid.splice(0).map(row));
      }
      report(`Searched ${percent(searched.share, 1)}, back to ${localTime(searched.back_to)}`);
    }),
  );
  show(options, page, () => {
    if (unsaid.length > 0 || page.items.length === 0) sayTable(head, unsaid.map(row), whenEmpty);
    if (page.next_cursor) say("", "There are more. Raise --limit, or filter.");
  });
}
