import type { Context } from "@/lib/base/context";
import type { Sql } from "@/lib/base/db/sql";
import { originOf } from "@/lib/base/url";
import { lanesOf } from "@/lib/config/lanes";
import type { Routing } from "@/lib/config/routing";
import type { IncomingEvent } from "@/lib/events/event";
import { ownEvent } from "@/lib/events/own-event";
import { storeTakenEvents } from "@/lib/queue/enqueue";
import { readTallies, type Tally, totalOf } from "@/lib/queue/tallies";
import { explainFailure } from "@/lib/transport/explain-failure";
import { type DueNotice, takeDueNotices } from "./due";

/** Turns what has happened to the lanes, the backups and the disk into Tierhook's own events, and so into problems. */
export async function announce(ctx: Context, routing: Routing): Promise<void> {
  await storeTakenEvents(ctx, async (sql) => {
    const due = await takeDueNotices(sql);
    const laneIds = due.map(({ lane_id }) => lane_id);
    const tallies = due.length > 0 ? await readTallies(sql, laneIds) : [];
    return [...due.map((notice) => toEvent(routing, notice, tallies)), ...(await takeTroubleEvents(sql))];
  });
}

function toEvent(routing: Routing, notice: DueNotice, tallies: Tally[]): IncomingEvent {
  const { lane_id, type, since, until, category, error_code, status, count } = notice;
  const { name = "", target_key = "" } = routing.lanesById.get(lane_id) ?? {};
  const url = lanesOf(routing.configuration).get(target_key)?.url;
  const inStates = (...states: string[]): number =>
    totalOf(tallies.filter((tally) => tally.lane_id === lane_id && states.includes(tally.state)));
  const data = {
    target: name,
    target_key,
    origin: url && originOf(url),
    ...(category && { category, ...explainFailure({ category, error_code, status }) }),
    since: since.toISOString(),
    waiting: inStates("pending", "retrying"),
    dead_letters: inStates("dead_letter"),
    down_seconds: until ? Math.round((until.getTime() - since.getTime()) / 1000) : undefined,
    count: count ?? undefined,
  };
  // The id outlasts a rename, and a target's recovery does not end its dead letters.
  return ownEvent(type, target_key, data, new Date(), `${type.split(".")[1]}:${lane_id}`);
}

/** What has changed with the backups and the disk, at most once a minute each unless the disk has become full. */
async function takeTroubleEvents(sql: Sql): Promise<IncomingEvent[]> {
  const due = await sql<{ subject: string; state: string; cause: string; next_step: string; since: Date }>(
    `update troubles set noticed_state = state, noticed_at = now()
     where state <> noticed_state and (
       noticed_state = 'low' and state = 'full' or (noticed_at between now() - interval '1 minute' and now()) is not true)
     returning subject, state, cause, next_step, since`,
  );
  return due.map(({ subject, state, since, cause, next_step }) => {
    const data = { ...(state !== "recovered" && { cause, next_step }), since: since.toISOString() };
    return ownEvent(`tierhook.${subject}.${state}`, subject, data, new Date());
  });
}
