import { isDeepStrictEqual } from "node:util";
import type { Context } from "@/lib/base/context";
import type { Sql } from "@/lib/base/db/sql";
import type { Routing } from "@/lib/config/routing";
import type { IncomingEvent } from "@/lib/events/event";
import { cachedRouting, currentRouting } from "@/lib/routing/current";
import { assignIds } from "./ids";
import { insertEvents, type PlannedEvent } from "./insert";
import { dropOverflow } from "./overflow";
import { type EventPlan, planEvent } from "./plan";
import { gateProgress, isGated } from "./progress";

/** The events that were new, each with the plan that it was stored under. The rest were duplicates. */
export type Stored = Map<IncomingEvent, EventPlan>;

class RoutingChanged extends Error {}

/** An event's source was edited or deleted after it let the event in. Nothing was stored. */
export class SourceChanged extends Error {}

/** Commits events together with their deliveries. */
export function storeEvents(ctx: Context, events: IncomingEvent[]): Promise<Stored> {
  return underCurrentRouting(ctx, (routing) => {
    const planned = planEvents(routing, events);
    const oneStatement = !planned.some((item) => isGated(item) || item.plan.caps.length > 0);
    return oneStatement
      ? write(ctx.db.hot.sql, routing, planned)
      : ctx.db.hot.transaction((sql) => write(sql, routing, planned));
  });
}

/** Commits the events that `take` finds in the database, in one transaction with what it wrote. It may run twice. */
export function storeTakenEvents(ctx: Context, take: (sql: Sql) => Promise<IncomingEvent[]>): Promise<Stored> {
  return underCurrentRouting(ctx, (routing) =>
    ctx.db.hot.transaction(async (sql) => write(sql, routing, planEvents(routing, await take(sql)))),
  );
}

const DEADLOCK = "40P01";

async function underCurrentRouting(ctx: Context, commit: (routing: Routing) => Promise<Stored>): Promise<Stored> {
  for (let routing = cachedRouting(ctx); ; routing = await currentRouting(ctx)) {
    if (!routing) continue;
    try {
      const stored = await commit(routing);
      for (const plan of stored.values()) plan.stored = true;
      return stored;
    } catch (error) {
      // Two processes deadlock when they store the same ids in a different order. One of them has then won.
      if (!(error instanceof RoutingChanged) && (error as { code?: string }).code !== DEADLOCK) throw error;
    }
  }
}

function planEvents(routing: Routing, events: IncomingEvent[]): PlannedEvent[] {
  const { sources } = routing.configuration;
  if (events.some(({ via }) => via && !isDeepStrictEqual(via, sources.get(via.name)))) throw new SourceChanged();
  return events.map((event) => ({ event, plan: planEvent(routing, event) }));
}

async function write(sql: Sql, routing: Routing, candidates: PlannedEvent[]): Promise<Stored> {
  if (candidates.length === 0) return new Map();
  const fresh = await insertNew(sql, routing, await gateProgress(sql, routing, candidates));
  const caps = new Map(fresh.flatMap(({ plan }) => plan.caps.map((cap) => [cap.laneId, cap] as const)));
  for (const cap of caps.values()) await dropOverflow(sql, cap);
  return new Map(fresh.map(({ event, plan }) => [event, plan]));
}

/** One round, unless an id belongs to another type, or another process stores it at the same moment. */
async function insertNew(sql: Sql, routing: Routing, planned: PlannedEvent[]): Promise<PlannedEvent[]> {
  const storedTypes = new Map<string, string>();
  const fresh: PlannedEvent[] = [];
  for (let left = assignIds(planned, storedTypes); left.length > 0; ) {
    const inserted = await insertEvents(sql, routing.version, left);
    if (!inserted) throw new RoutingChanged();
    const isNew = ({ event }: PlannedEvent): boolean => inserted.newIds.has(event.event_id);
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
