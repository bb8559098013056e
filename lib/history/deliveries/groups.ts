import type { Context } from "@/lib/base/context";
import { byIndex } from "@/lib/base/db/by-index";
import { withIsoTimes } from "@/lib/base/db/sql";
import { type Actor, allows } from "@/lib/base/roles";
import type { Scope } from "@/lib/events/scope";
import { readTallies } from "@/lib/queue/tallies";
import { currentConfiguration } from "@/lib/routing/current";
import { explainFailure } from "@/lib/transport/explain-failure";
import type { DeliveryFilter } from "./filter";
import { scopeLabelOf } from "./rows";
import type { DeadLetterGroup } from "./schemas";
import { CAUSE, selectionsOf, snapshotOf } from "./selection";

type GroupRow = Omit<DeadLetterGroup, "explanation" | "filter" | "target_scope_label"> & {
  scope: Scope;
  cause: string;
  error_code: string | null;
};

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
      `select lane.id::text as target_id, lane.target_key, lane.name as target_name, lane.scope,
              lane.removed_at is not null as target_removed, wanted.category, wanted.cause, wanted.count,
              oldest.finished_at as first_at, latest.finished_at as last_at, latest.last_status, latest.error_code
       from unnest($1::int[], $2::text[], $3::text[], $4::bigint[]) as wanted (lane_id, category, cause, count),
            lateral (select * from lanes where id = wanted.lane_id offset 0) lane,
            ${endOfGroup("asc")} oldest, ${endOfGroup("desc")} latest
       order by last_at desc, wanted.lane_id, wanted.category, wanted.cause`,
      (["lane_id", "category", "cause", "count"] as const).map((column) => dead.map((tally) => tally[column])),
    ),
  );
  const configuration = await currentConfiguration(ctx);
  return rows.map(({ scope, cause, error_code, ...group }) => ({
    ...group,
    target_scope_label: scopeLabelOf(configuration, scope),
    explanation: explainFailure({ category: group.category, error_code, status: group.last_status }),
    filter: { target: group.target_id, state: "dead_letter", category: group.category, ...(cause && { cause }) },
  }));
}

/** The same, for the dead letters that a filter matches. Beyond a target, that takes counting them one by one. */
export async function groupsMatching(
  ctx: Context,
  { role }: Actor,
  filter: DeliveryFilter,
): Promise<DeadLetterGroup[]> {
  const { target, ...narrowing } = filter;
  const groups = await deadLetterGroups(ctx, target ? [Number(target)] : undefined);
  if (Object.keys(narrowing).length === 0) return groups;
  const selections = await selectionsOf(ctx, { ...filter, state: "dead_letter" }, allows(role, "operator"));
  const { query, values } = await snapshotOf(ctx.db.sql, selections);
  const counts = await withIsoTimes(ctx.db.sql)<{ key: string; count: number; first_at: string; last_at: string }>(
    `select concat_ws(' ', lane_id, category, ${CAUSE}) as key, count(*), min(finished_at) as first_at, max(finished_at) as last_at
     from (${query}) matched join finished_deliveries d using (event_seq, slot) group by 1 order by last_at desc`,
    values,
  );
  const byKey = new Map(groups.map((one) => [`${one.target_id} ${one.category} ${one.filter.cause ?? ""}`, one]));
  return counts.flatMap(({ key, ...counted }) => {
    const group = byKey.get(key);
    return group ? { ...group, ...counted, filter: { ...narrowing, ...group.filter } } : [];
  });
}
