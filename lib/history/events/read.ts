import type { Context } from "@/lib/base/context";
import { byIndex } from "@/lib/base/db/by-index";
import { type Sql, withIsoTimes } from "@/lib/base/db/sql";
import { notFound } from "@/lib/base/errors";
import { type Page, toPage } from "@/lib/base/paging";
import { type Actor, allows } from "@/lib/base/roles";
import type { Configuration } from "@/lib/config/configuration";
import type { StoredEvent } from "@/lib/events/event";
import { appendMember } from "@/lib/events/json-text";
import { levelOf } from "@/lib/events/level";
import type { SubjectRow } from "@/lib/events/scope";
import { currentConfiguration } from "@/lib/routing/current";
import { readDeliveryRows, toDelivery } from "../deliveries/rows";
import { targetsElsewhere } from "./elsewhere";
import type { EventQuery } from "./filter";
import { type Bind, matchOf, searchMatches, timeConditions } from "./match";
import { newestEvents, seqRange } from "./newest";
import type { EventDetail, EventItem } from "./schemas";
import { subjectOf } from "./subject";

export async function listEvents(ctx: Context, query: EventQuery): Promise<Page<EventItem>> {
  const configuration = await currentConfiguration(ctx);
  const more = (bind: Bind): string[] => [
    ...timeConditions("e.received_at", query, bind),
    ...(query.unwanted === undefined ? [] : [query.unwanted ? "e.deliveries = 0" : "e.deliveries > 0"]),
  ];
  return byIndex(ctx.db, async ({ sql }) => {
    const match = await matchOf(sql, query);
    const range = await seqRange(sql, query, query.cursor === undefined ? undefined : Number(query.cursor) - 1);
    const found: number[] = [];
    for (const each of query.q ? await searchMatches(sql, configuration, match, query.q) : [match]) {
      found.push(...(await newestEvents(sql, each, range, query.limit + 1, more)));
    }
    const newestFirst = [...new Set(found)].sort((a, b) => b - a);
    const page = toPage(newestFirst, query.limit, String);
    return { ...page, items: await readItems(sql, configuration, page.items) };
  });
}

/** An `EventDetail` as JSON text, because `source`, `scope` and `data` must not pass through a parser. */
export async function readEventJson(ctx: Context, actor: Actor, eventId: string): Promise<string> {
  const configuration = await currentConfiguration(ctx);
  const [row] = await ctx.db.sql<
    StoredEvent & { seq: number; explanation: Pick<EventDetail, "passed_over" | "notes"> | null }
  >(
    `select seq, (select explanation from routings where id = routing_id), type, source, scope, data,
            title, message, level, link
     from events where event_id = $1`,
    [eventId],
  );
  const [item] = row ? await readItems(ctx.db.sql, configuration, [row.seq]) : [];
  if (!row || !item) throw notFound("event with this id");
  const { passed_over = [], notes = [] } = row.explanation ?? {};
  const elsewhere = await targetsElsewhere(ctx.db.sql, configuration, item, passed_over);
  const shown: Partial<StoredEvent> = allows(actor.role, "operator") ? row : {};
  const { title = null, message = null, link = null } = shown;
  const wording = { level: levelOf(row), title, message, link };
  const described = JSON.stringify({ ...item, passed_over: [...passed_over, ...elsewhere], notes, ...wording });
  return (["source", "scope", "data"] as const).reduce(
    (json, key) => appendMember(json, key, shown[key] ?? "null"),
    described,
  );
}

type EventRow = SubjectRow & Omit<EventItem, "pair" | "account" | "deliveries"> & { seq: number };

async function readItems(sql: Sql, configuration: Configuration, seqs: number[]): Promise<EventItem[]> {
  const events = await withIsoTimes(sql)<EventRow>(
    `select seq, event_id, type as event, occurred_at, received_at, correlation_id,
            pair_uid, account_provider, account_email
     from events where seq = any($1::bigint[]) order by seq desc`,
    [seqs],
  );
  const items = new Map<number, EventItem>();
  for (const row of events) {
    const { seq, pair_uid, account_provider, account_email, ...columns } = row;
    items.set(seq, { ...columns, ...subjectOf(row, configuration), deliveries: [] });
  }
  const keys = seqs.map((event_seq) => ({ event_seq }));
  for (const row of await readDeliveryRows(sql, keys)) {
    items.get(row.event_seq)?.deliveries.push(toDelivery(row, configuration));
  }
  return [...items.values()];
}
