import { isDeepStrictEqual } from "node:util";
import type { Context } from "@/lib/base/context";
import type { Sql } from "@/lib/base/db/sql";
import type { Routing } from "@/lib/config/routing";
import type { IncomingEvent } from "@/lib/events/event";
import { awaitsSequel, type Problem } from "@/lib/problems/change";
import { newsOf } from "@/lib/problems/news";
import { cachedRouting, currentRouting } from "@/lib/routing/current";
import { dropOverflow } from "./dead-letter";
import { noteDatabaseTime, rememberProblems, writeFurtherReports } from "./further-reports";
import { assignIds, insertEvents } from "./insert";
import { type EventPlan, type PlannedEvent, planEvent } from "./plan";
import { ledgerOf, lockProblems, saveProblems } from "./problems";
import { gateProgress, isGated } from "./progress";
import { isWatched, noteForWatches } from "./watches";

/** The events that were new, each with the plan that it was stored under. The rest were duplicates. */
export type Plans = Map<IncomingEvent, EventPlan>;

class RoutingChanged extends Error {}

/** An event's source was edited or deleted after it let the event in. Nothing was stored. */
export class SourceChanged extends Error {}

/** Commits events together with their deliveries. */
export function storeEvents(ctx: Context, events: IncomingEvent[]): Promise<Plans> {
  return underCurrentRouting(ctx, async (routing) => {
    const planned = planEvents(routing, events);
    const writesMore = (item: PlannedEvent): boolean =>
      isWatched(routing.configuration, item) || isGated(item) || item.plan.caps.length > 0;
    if (!planned.some(writesMore)) {
      const stored = planned.some(({ news }) => news)
        ? await writeFurtherReports(ctx, routing, planned)
        : await write(ctx, ctx.db.hot.sql, routing, planned);
      if (stored) return stored;
    }
    return ctx.db.hot.transaction((sql) => write(ctx, sql, routing, planned));
  });
}

/** Commits the events that `take` finds in the database, in one transaction with what it wrote. It may run twice. */
export function storeTakenEvents(ctx: Context, take: (sql: Sql) => Promise<IncomingEvent[]>): Promise<Plans> {
  return underCurrentRouting(ctx, (routing) =>
    ctx.db.hot.transaction(async (sql) => write(ctx, sql, routing, planEvents(routing, await take(sql)))),
  );
}

/** Two processes stored the same ids in a different order, or opened the same problem. One of them has then won. */
function lostRace({ code, table }: { code?: string; table?: string }): boolean {
  return code === "40P01" || (code === "23505" && table === "problems");
}

async function underCurrentRouting(
  ctx: Context,
  commit: (routing: Routing) => Promise<PlannedEvent[]>,
): Promise<Plans> {
  for (let routing = cachedRouting(ctx); ; routing = await currentRouting(ctx)) {
    if (!routing) continue;
    try {
      const stored = await commit(routing);
      for (const { plan } of stored) plan.stored = true;
      return new Map(stored.map(({ event, plan }) => [event, plan]));
    } catch (error) {
      if (!(error instanceof RoutingChanged) && !lostRace(error as object)) throw error;
    }
  }
}

function planEvents(routing: Routing, events: IncomingEvent[]): PlannedEvent[] {
  const { sources } = routing.configuration;
  if (events.some(({ via }) => via && !isDeepStrictEqual(via, sources.get(via.name)))) throw new SourceChanged();
  return events.map((event) => ({
    event,
    plan: planEvent(routing, event),
    news: newsOf(event, routing.configuration),
  }));
}

/** Gives the events that were new. With more than one statement to run, it needs a transaction. */
async function write(ctx: Context, sql: Sql, routing: Routing, candidates: PlannedEvent[]): Promise<PlannedEvent[]> {
  const { configuration } = routing;
  const news = candidates.flatMap((item) => item.news ?? []);
  const problems = news.length > 0 ? await lockProblems(sql, news) : undefined;
  if (problems) noteDatabaseTime(ctx, problems.now);
  const planned = problems ? withAudiences(routing, candidates, problems.stored) : candidates;
  const fresh = await insertNew(sql, routing, await gateProgress(sql, routing, planned));
  await noteForWatches(sql, configuration, fresh);
  if (problems) {
    rememberProblems(ctx, await saveProblems(sql, ledgerOf(configuration, problems.stored, problems.now, fresh)));
  }
  const caps = new Map(fresh.flatMap(({ plan }) => plan.caps.map((cap) => [cap.laneId, cap] as const)));
  for (const cap of caps.values()) await dropOverflow(sql, cap);
  return fresh;
}

/**
 * Plans good news again, for those who have heard of its problem or hear of it in this commit. One too many does no harm,
 * since a lane discards an end that it does not owe.
 */
function withAudiences(routing: Routing, planned: PlannedEvent[], stored: Problem[]): PlannedEvent[] {
  // A one-off's audience waits for any good news of its sender, and another's for news with its key.
  const heard = new Map<string, number[]>();
  const hear = (awaited: string, lanes: number[]): void =>
    void heard.set(awaited, [...new Set([...(heard.get(awaited) ?? []), ...lanes])]);
  for (const problem of stored)
    hear(awaitsSequel(problem, problem.sender) ? problem.sender : problem.key, problem.audience);

  return planned.map((item) => {
    const { event, news, plan } = item;
    if (news?.report) hear(news.report.one_off ? news.sender : news.report.key, plan.people);
    if (!news || news.report) return item;
    const awaited = [...news.ends.map(({ key }) => key), ...(news.good ? [news.sender] : [])];
    const lanes = awaited.flatMap((one) => heard.get(one) ?? []);
    // By name, since a level may have given the target an address of its own meanwhile.
    const audience = new Set(lanes.map((id) => routing.lanesById.get(id)?.name));
    return audience.size > 0 ? { ...item, plan: planEvent(routing, event, { audience }) } : item;
  });
}

/** One round, unless an id belongs to another type, or another process stores it at the same moment. */
async function insertNew(sql: Sql, routing: Routing, planned: PlannedEvent[]): Promise<PlannedEvent[]> {
  const storedTypes = new Map<string, string>();
  const fresh: PlannedEvent[] = [];
  for (let left = assignIds(planned, storedTypes); left.length > 0; ) {
    const inserted = await insertEvents(sql, routing.version, left);
    if (!inserted) throw new RoutingChanged();
    for (const item of left) item.seq = inserted.seqs.get(item.event.event_id);
    const isNew = ({ seq }: PlannedEvent): boolean => seq !== undefined;
    if (left.every(isNew)) return fresh.concat(left);

    for (const item of left.filter(isNew)) {
      fresh.push(item);
      storedTypes.set(item.event.event_id, item.event.type);
    }
    for (const [id, type] of inserted.known) storedTypes.set(id, type);
    left = assignIds(planned, storedTypes).filter(({ event }) => !storedTypes.has(event.event_id));
  }
  return fresh;
}
