import type { Context } from "@/lib/base/context";
import { byIndex } from "@/lib/base/db/by-index";
import type { Category } from "@/lib/events/delivery";
import { readTallies } from "@/lib/queue/tallies";
import { explainFailure } from "@/lib/transport/explain-failure";
import type { DeadLetterGroup } from "./schemas";
import { CAUSE } from "./selection";

interface GroupRow {
  lane_id: number;
  target_key: string;
  name: string;
  removed: boolean;
  category: Category;
  cause: string;
  count: number;
  first_at: Date;
  last_at: Date;
  status: number | null;
  error_code: string | null;
}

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
    sql<GroupRow>(
      `select wanted.*, lane.target_key, lane.name, lane.removed_at is not null as removed,
              oldest.finished_at as first_at, latest.finished_at as last_at, latest.last_status as status, latest.error_code
       from unnest($1::int[], $2::text[], $3::text[], $4::bigint[]) as wanted (lane_id, category, cause, count),
            lateral (select * from lanes where id = wanted.lane_id offset 0) lane,
            ${endOfGroup("asc")} oldest, ${endOfGroup("desc")} latest
       order by last_at desc, wanted.lane_id, wanted.category, wanted.cause`,
      (["lane_id", "category", "cause", "count"] as const).map((column) => dead.map((tally) => tally[column])),
    ),
  );
  return rows.map((row) => ({
    target_id: String(row.lane_id),
    target_key: row.target_key,
    target_name: row.name,
    target_removed: row.removed,
    category: row.category,
    count: row.count,
    first_at: row.first_at.toISOString(),
    last_at: row.last_at.toISOString(),
    last_status: row.status,
    explanation: explainFailure(row),
    filter: {
      target: String(row.lane_id),
      state: "dead_letter",
      category: row.category,
      ...(row.cause && { cause: row.cause }),
    },
  }));
}
