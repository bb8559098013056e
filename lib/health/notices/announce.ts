import type { Context } from "@/lib/base/context";
import { originOf } from "@/lib/base/url";
import { lanesOf } from "@/lib/config/lanes";
import { routeEvent } from "@/lib/config/route-event";
import type { Routing } from "@/lib/config/routing";
import { CATALOGUE } from "@/lib/events/catalogue/catalogue";
import type { IncomingEvent } from "@/lib/events/event";
import { ownEvent } from "@/lib/events/own-event";
import { storeTakenEvents } from "@/lib/queue/enqueue";
import { readTallies, type Tally, totalOf } from "@/lib/queue/tallies";
import { explainFailure } from "@/lib/transport/explain-failure";
import { type DueNotice, takeDueNotices } from "./due";
import { takeTroubleEvents } from "./troubles";

const OWN_TYPES = CATALOGUE.filter(({ own }) => own).map(({ type }) => type);

/** Turns what has happened to the lanes, the backups and the disk into Tierhook's own events, for the targets that name them. */
export async function announce(ctx: Context, routing: Routing): Promise<void> {
  const listeners = (type: string): string[] =>
    routeEvent(routing.configuration, type, { pair: null, account: null }).targets.map(({ target_key }) => target_key);
  if (OWN_TYPES.every((type) => listeners(type).length === 0)) return;

  await storeTakenEvents(ctx, async (sql) => {
    const due = await takeDueNotices(sql);
    const laneIds = due.map(({ lane_id }) => lane_id);
    const tallies = due.length > 0 ? await readTallies(sql, laneIds) : [];
    const events = [...due.map((notice) => toEvent(routing, notice, tallies)), ...(await takeTroubleEvents(sql))];
    return events.filter(({ type, about }) => listeners(type).some((key) => key !== about));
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
