import type { Context } from "@/lib/base/context";
import { byIndex } from "@/lib/base/db/by-index";
import { withIsoTimes } from "@/lib/base/db/sql";
import { readTallies } from "@/lib/queue/tallies";
import { explainFailure } from "@/lib/transport/explain-failure";
import type { DeadLetterGroup } from "./schemas";
import { CAUSE } from "./selection";

type GroupRow = Omit<DeadLetterGroup, "explanation" | "filter"> & { cause: string; error_code: string | null };

function endOfGroup(direction: "asc" | "desc"): string {
  return `lateral (
    select finished_at, last_status, error_code from finished_deliveries d
    where state = 'dead_letter' and ${CAUSE} = any(array[wanted.cause])
      and lane_id = wanted.lane_id and category = wanted.category
    order by ${CAUSE} ${direction}, finished_at ${direction} limit 1)`;
}

/** The dead letters of the given lanes, or of all, by target and cause. The group that grew last comes first. */
export async function deadLetterGroups(ctx: Context, laneIds?: number[]): Promise<DeadLetterGroup[]> {
  const dead = (await readTallies(ctx.db.sql, laneIds)).filter(({ state }) => state === "dead_letter");
  if (dead.length === 0) return [];
  const rows = await byIndex(ctx.db, ({ sql }) =>
    withIsoTimes(sql)<GroupRow>(
      `select lane.id::text as target_id, lane.target_key, lane.name as target_name,
              lane.removed_at is not null as target_removed, wanted.category, wanted.cause, wanted.count,
              oldest.finished_at as first_at, latest.finished_at as last_at, latest.last_status, latest.error_code
       from unnest($1::int[], $2::text[], $3::text[], $4::bigint[]) as wanted (lane_id, category, cause, count),
            lateral (select * from lanes where id = wanted.lane_id offset 0) lane,
            ${endOfGroup("asc")} oldest, ${endOfGroup("desc")} latest
       order by last_at desc, wanted.lane_id, wanted.category, wanted.cause`,
      (["lane_id", "category", "cause", "count"] as const).map((column) => dead.map((tally) => tally[column])),
    ),
  );
  return rows.map(({ cause, error_code, ...group }) => ({
    ...group,
    explanation: explainFailure({ category: group.category, error_code, status: group.last_status }),
    filter: { target: group.target_id, state: "dead_letter", category: group.category, ...(cause && { cause }) },
  }));
}
