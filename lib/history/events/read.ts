import type { Context } from "@/lib/base/context";
import { atOneMoment } from "@/lib/base/db/by-index";
import { type Sql, withIsoTimes } from "@/lib/base/db/sql";
import { notFound } from "@/lib/base/errors";
import { toPage } from "@/lib/base/paging";
import { type Actor, allows } from "@/lib/base/roles";
import type { Configuration } from "@/lib/config/configuration";
import type { StoredEvent } from "@/lib/events/event";
import { appendMember } from "@/lib/events/json-text";
import { levelOf } from "@/lib/events/level";
import type { SubjectRow } from "@/lib/events/scope";
import { lanesWanting } from "@/lib/queue/backfill";
import { currentConfiguration, currentRouting } from "@/lib/routing/current";
import { readDeliveryRows, toDelivery } from "../deliveries/rows";
import { targetsElsewhere } from "./elsewhere";
import type { EventQuery } from "./filter";
import { readHeadlines } from "./headlines";
import { matchesOf, ownConditions, readsText } from "./match";
import { newestEvents, seqRange } from "./newest";
import type { EventDetail, EventItem } from "./schemas";
import { type SearchPage, searchBack } from "./search";
import { subjectOf } from "./subject";

export async function listEvents(ctx: Context, actor: Actor, query: EventQuery): Promise<SearchPage<EventItem>> {
  const configuration = await currentConfiguration(ctx);
  return atOneMoment(ctx.db, async ({ sql }) => {
    const matches = await matchesOf(sql, configuration, query, allows(actor.role, "operator"));
    const { found, paused } = await searchBack(sql, {
      range: await seqRange(sql, query, query.cursor === undefined ? undefined : Number(query.cursor) - 1),
      limit: query.limit,
      readsText: matches.some(readsText),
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
  // A backfill may have made up for it since.
  const passed_over = passedThen.filter(({ name }) => !item.deliveries.some(({ target_name }) => target_name === name));
  const elsewhere = await targetsElsewhere(ctx.db.sql, configuration, item, passed_over);
  const shown: Partial<StoredEvent> = allows(actor.role, "operator") ? row : {};
  const { title = null, message = null, link = null } = shown;
  const wording = { level: levelOf(row), title, message, link };
  const missed_by = allows(actor.role, "operator") ? await missedBy(ctx, row.seq, item) : [];
  const described = JSON.stringify({
    ...item,
    missed_by,
    passed_over: [...passed_over, ...elsewhere],
    notes,
    ...wording,
  });
  return (["source", "scope", "data"] as const).reduce(
    (json, key) => appendMember(json, key, shown[key] ?? "null"),
    described,
  );
}

async function missedBy(ctx: Context, seq: number, { deliveries }: EventItem): Promise<EventDetail["missed_by"]> {
  const lanes = await lanesWanting(ctx.db.sql, await currentRouting(ctx), seq);
  return lanes
    .map(({ id, name }) => ({ id: String(id), name }))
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
