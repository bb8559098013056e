import type { Context } from "@/lib/base/context";
import { atOneMoment } from "@/lib/base/db/by-index";
import { type Sql, withIsoTimes } from "@/lib/base/db/sql";
import { notFound } from "@/lib/base/errors";
import { toPage } from "@/lib/base/paging";
import { type Actor, allows } from "@/lib/base/roles";
import type { Configuration } from "@/lib/config/configuration";
import { lanesOf } from "@/lib/config/lanes";
import type { StoredEvent } from "@/lib/events/event";
import { appendMember } from "@/lib/events/json-text";
import { levelOf } from "@/lib/events/level";
import type { SubjectRow } from "@/lib/events/scope";
import { lanesWanting } from "@/lib/queue/backfill";
import { currentConfiguration, currentRouting } from "@/lib/routing/current";
import { readDeliveryRows, scopeLabelOf, subjectOf, toDelivery } from "../deliveries/rows";
import type { EventQuery } from "./filter";
import { readHeadlines } from "./headlines";
import { isSlow, matchesOf, ownConditions } from "./match";
import { newestEvents, seqRange } from "./newest";
import { passedOver } from "./passed-over";
import type { EventDetail, EventItem } from "./schemas";
import { type SearchPage, searchBack } from "./search";

export async function listEvents(ctx: Context, actor: Actor, query: EventQuery): Promise<SearchPage<EventItem>> {
  const configuration = await currentConfiguration(ctx);
  return atOneMoment(ctx.db, async ({ sql }) => {
    const matches = await matchesOf(sql, configuration, query, allows(actor.role, "operator"));
    const { found, paused } = await searchBack(sql, {
      range: await seqRange(sql, query, query.cursor === undefined ? undefined : Number(query.cursor) - 1),
      limit: query.limit,
      isSlow: matches.some(isSlow),
      async find(stretch) {
        const seqs: number[] = [];
        for (const match of matches) {
          seqs.push(
            ...(await newestEvents(sql, match, stretch, query.limit + 1, (bind) => ownConditions(query, bind))),
          );
        }
        return [...new Set(seqs)].sort((a, b) => b - a);
      },
    });
    const page = toPage(found, query.limit, String);
    return {
      ...page,
      items: await readItems(sql, configuration, actor, page.items),
      ...(paused && { next_cursor: String(paused.seq), searched: paused.searched }),
    };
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
  const [item] = row ? await readItems(ctx.db.sql, configuration, actor, [row.seq]) : [];
  if (!row || !item) throw notFound("event with this id");
  const { passed_over: passedThen = [], notes = [] } = row.explanation ?? {};
  const passed_over = await passedOver(ctx.db.sql, configuration, { ...item, seq: row.seq }, passedThen);
  const problems = await ctx.db.sql(
    `select id::text, case when closed_at is null then 'open' else 'closed' end as state
     from problem_events join problems on id = problem_id where event_seq = $1 order by problem_id`,
    [row.seq],
  );
  const shown: Partial<StoredEvent> = allows(actor.role, "operator") ? row : {};
  const { title = null, message = null, link = null } = shown;
  const wording = { level: levelOf(row), title, message, link };
  const missed_by = allows(actor.role, "operator") ? await missedBy(ctx, row.seq, item) : [];
  const described = JSON.stringify({
    ...item,
    missed_by,
    passed_over,
    problems,
    notes,
    ...wording,
  });
  return (["source", "scope", "data"] as const).reduce(
    (json, key) => appendMember(json, key, shown[key] ?? "null"),
    described,
  );
}

async function missedBy(ctx: Context, seq: number, { deliveries }: EventItem): Promise<EventDetail["missed_by"]> {
  const routing = await currentRouting(ctx);
  const { configuration } = routing;
  return (await lanesWanting(ctx.db.sql, routing, seq))
    .map(({ id, name, target_key }) => {
      const scope = lanesOf(configuration).get(target_key)?.scope ?? "global";
      return { id: String(id), name, scope_label: scopeLabelOf(configuration, scope) };
    })
    .filter(({ id }) => !deliveries.some(({ target_id }) => target_id === id));
}

type EventRow = SubjectRow & Omit<EventItem, "pair" | "account" | "deliveries" | "headline"> & { seq: number };

async function readItems(sql: Sql, configuration: Configuration, actor: Actor, seqs: number[]): Promise<EventItem[]> {
  const events = await withIsoTimes(sql)<EventRow>(
    `select seq, event_id, type as event, occurred_at, received_at, correlation_id,
            pair_uid, account_provider, account_email
     from events where seq = any($1::bigint[]) order by seq desc`,
    [seqs],
  );
  const headlines = await readHeadlines(sql, configuration, actor, seqs);
  const items = new Map<number, EventItem>();
  for (const row of events) {
    const { seq, pair_uid, account_provider, account_email, ...columns } = row;
    items.set(seq, {
      ...columns,
      ...subjectOf(row, configuration),
      headline: headlines.get(seq) ?? null,
      deliveries: [],
    });
  }
  const keys = seqs.map((event_seq) => ({ event_seq }));
  for (const row of await readDeliveryRows(sql, keys)) {
    items.get(row.event_seq)?.deliveries.push(toDelivery(row, configuration));
  }
  return [...items.values()];
}
