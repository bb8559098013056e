// The dead letters by target and cause. The group that grew last comes first.
import type { Context } from "@/lib/base/context";
import { withIsoTimes } from "@/lib/base/db/sql";
import { type Actor, allows } from "@/lib/base/roles";
import type { Scope } from "@/lib/events/scope";
import { currentConfiguration } from "@/lib/routing/current";
import { explainFailure } from "@/lib/transport/explain-failure";
import type { DeliveryFilter } from "../filter";
import { scopeLabelOf } from "../view";
import type { DeadLetterGroup } from "./schemas";
import { CAUSE, SELECTED, wholeSelection } from "./selection";

const endOfGroup = (direction: "asc" | "desc"): string => `lateral (
  select finished_at, last_status, error_code from finished_deliveries d
  where state = 'dead_letter' and ${CAUSE} = any(array[dead.cause])
    and lane_id = dead.lane_id and category = dead.category
  order by ${CAUSE} ${direction}, finished_at ${direction} limit 1)`;

const READ_GROUPS = `
  select lane.id::text as target_id, lane.target_key, lane.name as target_name, lane.scope,
         lane.removed_at is not null as target_removed, dead.category, dead.cause, dead.count,
         oldest.finished_at as first_at, latest.finished_at as last_at, latest.last_status, latest.error_code
  from (select lane_id, category, cause, sum(count)::bigint as count from lane_tallies
        where state = 'dead_letter' and (:lanes::int[] is null or lane_id = any(:lanes))
        group by 1, 2, 3 having sum(count) <> 0) dead,
       lateral (select * from lanes where id = dead.lane_id offset 0) lane,
       ${endOfGroup("asc")} oldest, ${endOfGroup("desc")} latest
  order by last_at desc, dead.lane_id, dead.category, dead.cause`;

type GroupRow = Omit<DeadLetterGroup, "explanation" | "filter" | "target_scope_label"> & {
  scope: Scope;
  cause: string;
  error_code: string | null;
};

/** Of the given lanes, or of all. */
export async function deadLetterGroups(ctx: Context, lanes?: number[]): Promise<DeadLetterGroup[]> {
  if (lanes?.length === 0) return [];
  const rows = await ctx.db.byIndex((sql) => withIsoTimes(sql)<GroupRow>(READ_GROUPS, { lanes }));
  const configuration = await currentConfiguration(ctx);
  return rows.map(({ scope, cause, error_code, ...group }) => ({
    ...group,
    target_scope_label: scopeLabelOf(configuration, scope),
    explanation: explainFailure({ category: group.category, error_code, status: group.last_status }),
    filter: { target: group.target_id, state: "dead_letter", category: group.category, ...(cause && { cause }) },
  }));
}

const COUNT_GROUPS = `
  select concat_ws(' ', d.lane_id, d.category, ${CAUSE}) as key, count(*),
         min(d.finished_at) as first_at, max(d.finished_at) as last_at
  from ${SELECTED} group by 1 order by last_at desc`;
type GroupCount = Pick<DeadLetterGroup, "count" | "first_at" | "last_at"> & { key: string };

/** Of the dead letters that a filter matches. Beyond a target, that takes counting them one by one. */
export async function groupsMatching(ctx: Context, actor: Actor, filter: DeliveryFilter): Promise<DeadLetterGroup[]> {
  const { target, ...narrowing } = filter;
  const groups = await deadLetterGroups(ctx, target ? [Number(target)] : undefined);
  if (Object.keys(narrowing).length === 0) return groups;
  const selection = await wholeSelection(ctx, { ...filter, state: "dead_letter" }, allows(actor.role, "operator"));
  const byKey = new Map(groups.map((one) => [`${one.target_id} ${one.category} ${one.filter.cause ?? ""}`, one]));
  return (await withIsoTimes(ctx.db.sql)<GroupCount>(COUNT_GROUPS, selection)).flatMap(({ key, ...counted }) => {
    const group = byKey.get(key);
    return group ? { ...group, ...counted, filter: { ...narrowing, ...group.filter } } : [];
  });
}
