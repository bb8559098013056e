import { laneHint, notify } from "@/lib/base/db/notify";
import type { Sql } from "@/lib/base/db/sql";
import { routeEvent } from "@/lib/config/route-event";
import { isStopped, type LaneEntry, type Routing } from "@/lib/config/routing";
import type { Category, DeliveryKey } from "@/lib/events/delivery";
import { accountOf, type SubjectRow } from "@/lib/events/scope";
import { deadLetter } from "../dead-letter";
import type { Change } from "./begin";

export interface Rewrite {
  id: number;
  version: number;
  change: Change;
  lanes: number[];
  last_event_seq: number;
}

/** A waiting delivery, with all that its route depends on. */
export interface Found extends SubjectRow, DeliveryKey {
  type: string;
}

/** `+ 0` leaves the planner only the primary key. */
const CHOSEN = `lane_id + 0 = $1::int and event_seq = any($2::bigint[])
  and (event_seq, slot) in (select * from unnest($2::bigint[], $3::int[]))`;
const DECIDED_AT = "(select created_at from rewrites where id = $4::int)";

/** A row that was written after the step has times of the new clock already. The age of its transaction tells. */
const SET_BACK = `
  update waiting_deliveries
  set due_at = due_at - (select step_ms * interval '1 ms' from clock),
      last_attempt_at = last_attempt_at - (select step_ms * interval '1 ms' from clock)
  where ${CHOSEN} and due_at > (select stepped_at from clock)
    and age(xmin) > (select age((stepped_xid % 4294967296)::text::xid) from clock)`;

/** Carries a rewrite out on some deliveries of a lane that is locked. */
export async function applyRewrite(
  sql: Sql,
  routing: Routing,
  { id, version, change }: Rewrite,
  laneId: number,
  page: Found[],
): Promise<void> {
  const chosen = (some: Found[]): unknown[] => [
    laneId,
    some.map(({ event_seq }) => event_seq),
    some.map(({ slot }) => slot),
  ];
  // They are dated to the decision, not to this step. A stop finds its dead letters by that time, also once it is lifted.
  const end = (category: Category, some: Found[]) =>
    deadLetter(sql, category, CHOSEN, [...chosen(some), id], DECIDED_AT);

  if (change.kind === "stopped") {
    const stops = new Map([[change.scope, change.mode]]);
    const covered = page.filter((found) => isStopped(stops, found.type, accountOf(found)));
    await end("stopped", covered);
  } else if (change.kind === "retry") {
    await sql(
      `update waiting_deliveries set due_at = now()
       where ${CHOSEN} and state = 'retrying' and due_at > now() and (last_attempt_at > ${DECIDED_AT}) is not true`,
      [...chosen(page), id],
    );
  } else if (change.kind === "clock") {
    await sql(SET_BACK, chosen(page));
    // A new epoch makes the worker put back what it has read ahead.
    await sql("update lanes set breaker_epoch = breaker_epoch + 1 where id = $1::int", [laneId]);
  } else if (change.kind === "move") {
    for (const [to, some] of byNewLane(routing, laneId, page)) {
      if (to.state === "disabled") await end("target_disabled", some);
      else {
        // A back-off from the old receiver does not apply to the new one.
        await sql(
          `update waiting_deliveries
           set lane_id = $4::int, queued_under = $5::int, due_at = least(due_at, now()),
               aged_from = with_pauses(aged_from, lane_id)
           where ${CHOSEN}`,
          [...chosen(some), to.id, version],
        );
        await notify(sql, laneHint("lanes", [to.id]));
      }
    }
  } else await end(change.kind, page);
}

function byNewLane(
  { configuration, lanes, lanesById }: Routing,
  laneId: number,
  page: Found[],
): Map<LaneEntry, Found[]> {
  const { name } = lanesById.get(laneId) ?? {};
  const moving = new Map<LaneEntry, Found[]>();
  for (const found of page) {
    const { targets } = routeEvent(configuration, found.type, { pair: found.pair_uid, account: accountOf(found) });
    const to = lanes.get(targets.find((target) => target.name === name)?.target_key ?? "");
    if (!to || to.id === laneId) continue;
    if (!moving.has(to)) moving.set(to, []);
    moving.get(to)?.push(found);
  }
  return moving;
}
