import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { type Sql, withIsoTimes } from "@/lib/base/db/sql";
import { notFound } from "@/lib/base/errors";
import { type Actor, allows } from "@/lib/base/roles";
import { type Configuration, labelOf } from "@/lib/config/configuration";
import { lanesOf } from "@/lib/config/lanes";
import type { Routing } from "@/lib/config/routing";
import type { StoredEvent } from "@/lib/events/event";
import { appendMember } from "@/lib/events/json-text";
import { levelOf } from "@/lib/events/level";
import { subjectShape } from "@/lib/events/schemas";
import { accountScope, pairScope, type Scope, type SubjectRow } from "@/lib/events/scope";
import { EVENT_LEVELS } from "@/lib/events/wording";
import { wantedOf } from "@/lib/queue/backfill";
import { currentConfiguration, currentRouting } from "@/lib/routing/current";
import { readDeliveryRows, toDelivery } from "../deliveries/rows";
import { deliverySchema, scopeLabelSchema } from "../deliveries/schemas";
import type { EventQuery } from "../filter";
import { scopeLabelOf, subjectOf, viewBy } from "../view";
import { headlineSchema, readHeadlines } from "./headlines";
import { type EventMatch, IS_LISTED, matchOf } from "./match";
import { newestEvents, type Searchable, type SearchPage, searchPage } from "./search";

export const eventItemSchema = z
  .object({
    event_id: z.string(),
    event: z.string(),
    headline: headlineSchema.nullable(),
    occurred_at: z.iso.datetime(),
    received_at: z.iso.datetime(),
    correlation_id: z.string().nullable(),
    ...subjectShape,
    deliveries: z
      .array(deliverySchema)
      .describe("Where it went. Empty when no target wanted it. A reminder is a further delivery to the same target."),
  })
  .meta({ id: "Event" });
export type EventItem = z.output<typeof eventItemSchema>;

const payloadPart = z
  .looseObject({})
  .nullable()
  .describe("Exactly as it is stored, so it can hold integers that a double cannot. Null for viewers.");

const wordingPart = z.string().nullable().describe("As the producer gave it. Null for viewers.");

export const eventDetailSchema = eventItemSchema
  .extend({
    passed_over: z.array(z.object({ name: z.string(), reason: z.string() })),
    missed_by: z
      .array(z.object({ id: z.string(), name: z.string(), scope_label: scopeLabelSchema }))
      .describe("The targets that want it now and have no delivery of it. Empty for viewers."),
    problems: z
      .array(z.object({ id: z.string(), state: z.enum(["open", "closed"]) }))
      .describe("The problems that it reported or ended, as they stand now."),
    notes: z.array(z.string()),
    level: z.enum(EVENT_LEVELS).describe("The one that counts: as given, or the catalogue's if that is higher."),
    title: wordingPart,
    message: wordingPart,
    link: wordingPart,
    source: payloadPart,
    scope: payloadPart,
    data: payloadPart,
  })
  .meta({ id: "EventDetail" });
export type EventDetail = z.output<typeof eventDetailSchema>;

const EVENTS: Searchable<EventMatch, number> = {
  mayHold: IS_LISTED,
  find: (sql, match, limit) => newestEvents(sql, match, IS_LISTED, limit),
  cursorAfter: String,
  cursorBelow: String,
};

export async function listEvents(ctx: Context, actor: Actor, query: EventQuery): Promise<SearchPage<EventItem>> {
  const configuration = await currentConfiguration(ctx);
  return ctx.db.atOneMoment(async (sql) => {
    const match = await matchOf(sql, configuration, query, allows(actor.role, "operator"));
    const high = Math.min(match.high, Number(query.cursor ?? Infinity) - 1);
    const page = await searchPage(sql, EVENTS, { ...match, high }, query.limit);
    return { ...page, items: await readItems(sql, configuration, actor, page.items) };
  });
}

const READ_ITEMS = `
  select seq, event_id, type as event, occurred_at, received_at, correlation_id, pair_uid, account_provider, account_email
  from events where seq = any(:seqs::bigint[]) order by seq desc`;
type ItemRow = SubjectRow & Omit<EventItem, "pair" | "account" | "deliveries" | "headline"> & { seq: number };

async function readItems(sql: Sql, configuration: Configuration, actor: Actor, seqs: number[]): Promise<EventItem[]> {
  const headlines = await readHeadlines(sql, configuration, actor, seqs);
  const items = new Map<number, EventItem>();
  for (const row of await withIsoTimes(sql)<ItemRow>(READ_ITEMS, { seqs })) {
    const headline = headlines.get(row.seq) ?? null;
    items.set(row.seq, viewBy(eventItemSchema, { ...row, ...subjectOf(row, configuration), headline, deliveries: [] }));
  }
  const keys = seqs.map((event_seq) => ({ event_seq }));
  for (const row of await readDeliveryRows(sql, keys)) {
    items.get(row.event_seq)?.deliveries.push(toDelivery(row, configuration));
  }
  return [...items.values()];
}

const READ_DETAIL = `
  select seq, type, source, scope, data, title, message, level, link,
         (select explanation from routings where id = routing_id),
         array(select json_build_object('id', id::text, 'state', case when closed_at is null then 'open' else 'closed' end)
               from problem_events join problems on id = problem_id where event_seq = seq order by problem_id) as problems
  from events where event_id = :id`;
interface DetailRow extends StoredEvent, Pick<EventDetail, "problems"> {
  seq: number;
  explanation: Pick<EventDetail, "passed_over" | "notes"> | null;
}

/** An `EventDetail` as JSON text, because `source`, `scope` and `data` must not pass through a parser. */
export async function readEventJson(ctx: Context, actor: Actor, id: string): Promise<string> {
  const { sql } = ctx.db;
  const routing = await currentRouting(ctx);
  const [row] = await sql<DetailRow>(READ_DETAIL, { id });
  const [item] = row ? await readItems(sql, routing.configuration, actor, [row.seq]) : [];
  if (!row || !item) throw notFound("event with this id");
  const mayRead = allows(actor.role, "operator");
  const shown: Partial<StoredEvent> = mayRead ? row : {};
  const { title = null, message = null, link = null } = shown;
  const described = JSON.stringify({
    ...item,
    missed_by: mayRead ? await missedBy(sql, routing, row, item) : [],
    passed_over: await passedOver(sql, routing.configuration, row, item),
    problems: row.problems,
    notes: row.explanation?.notes ?? [],
    level: levelOf(row),
    title,
    message,
    link,
  });
  const parts = ["source", "scope", "data"] as const;
  return parts.reduce((json, key) => appendMember(json, key, shown[key] ?? "null"), described);
}

async function missedBy(
  sql: Sql,
  routing: Routing,
  row: DetailRow,
  item: EventItem,
): Promise<EventDetail["missed_by"]> {
  const { configuration, lanesById } = routing;
  return (await wantedOf(sql, routing, [row.seq])).flatMap(({ lane_id }) => {
    const id = String(lane_id);
    const lane = lanesOf(configuration).get(lanesById.get(lane_id)?.target_key ?? "");
    if (!lane || item.deliveries.some(({ target_id }) => target_id === id)) return [];
    return { id, name: lane.name, scope_label: scopeLabelOf(configuration, lane.scope) };
  });
}

/** Today's names of the targets at these scopes that were renamed after an event, with the names that they had then. */
const RENAMED_SINCE = `
  select distinct on (former.name) former.name as was, lanes.name from former_names former join lanes on id = lane_id
  where last_event_seq >= :seq::bigint and scope = any(:own::text[]) order by former.name, last_event_seq`;

/** The targets that an event's routing never met: those of other pairs and accounts, and those added since. */
const OTHER_TARGETS = `
  select name, array_agg(scope order by id) as scopes, bool_or(scope = any(:own::text[])) as applies,
         min(created_at) filter (where scope = any(:own)) > :received_at::timestamptz as later
  from lanes where removed_at is null and name <> all(:known::text[]) group by name order by name`;
type OtherTarget = { name: string; scopes: [Scope, ...Scope[]]; applies: boolean; later: boolean | null };

/** Why each target has no delivery of an event. */
async function passedOver(
  sql: Sql,
  configuration: Configuration,
  { seq, explanation }: DetailRow,
  { pair, account, deliveries, received_at }: EventItem,
): Promise<EventDetail["passed_over"]> {
  const own = ["global", pair && pairScope(pair.uid), account && accountScope(account)].filter(Boolean);
  const served = deliveries.map(({ target_name }) => target_name);
  const renamed = await sql<{ was: string; name: string }>(RENAMED_SINCE, { own, seq });
  const met = (explanation?.passed_over ?? [])
    .map(({ name, reason }) => ({ name: renamed.find(({ was }) => was === name)?.name ?? name, reason }))
    // A backfill may have made up for it since.
    .filter(({ name }) => !served.includes(name));
  const known = [...met.map(({ name }) => name), ...served];
  const others = await sql<OtherTarget>(OTHER_TARGETS, { own, known, received_at });
  return [...met, ...others.map((target) => ({ name: target.name, reason: whyNeverMet(configuration, target) }))];
}

function whyNeverMet(
  configuration: Configuration,
  { scopes: [first, ...others], applies, later }: OtherTarget,
): string {
  if (later) return "it was added after this event came in";
  if (applies) return "no record is left of a delivery, or of why there was none";
  const more = others.length > 0 ? ` and ${others.length} more` : "";
  return `it only gets the events of ${labelOf(configuration, first)}${more}`;
}
