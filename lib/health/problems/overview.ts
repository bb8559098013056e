// The open problems in brief. Each statement here passes once over the index `problems_of_sender`, which has
// only open rows and every column that is used here.
import type { Context } from "@/lib/base/context";
import type { Sql } from "@/lib/base/db/sql";
import type { Actor } from "@/lib/base/roles";
import { readProblems } from "./read";
import type { Gist, ProblemCounts, ProblemOverview } from "./schemas";

/** As many rows as leave the targets in view. */
const MOST_ROWS = 6;
const IS_NOTICED = "event like 'tierhook.%'";

export async function countProblems(sql: Sql): Promise<ProblemCounts> {
  const [counts] = await sql<ProblemCounts>(
    `select count(*) as open, count(*) filter (where level = 'urgent') as urgent,
            count(*) filter (where acknowledged_at is null) as unacknowledged,
            count(*) filter (where ${IS_NOTICED}) as noticed
     from problems where closed_at is null`,
  );
  return counts as ProblemCounts;
}

/** One number that is higher for the urgent, then for the unacknowledged, then for the newer. The id is its low bits. */
const ID_SPAN = 2 ** 50;
const RANK = `((level = 'urgent')::int * 2 + (acknowledged_at is null)::int) * ${ID_SPAN} + id`;

/** The open problems of one sender that people hear of, or those that they do not. */
interface Group {
  untold: boolean;
  count: number;
  worst: number;
  /** Of a small group, all. */
  ranks: number[] | null;
  noticed: string[] | null;
}

export async function readOverview(ctx: Context, actor: Actor): Promise<ProblemOverview> {
  const groups = await ctx.db.sql<Group>(
    `select not (own or for_people) as untold, count(*), max(${RANK}) as worst,
            case when count(*) <= ${MOST_ROWS} then array_agg(${RANK})::float8[] end as ranks,
            array_agg(event) filter (where ${IS_NOTICED}) as noticed
     from problems where closed_at is null group by 1, sender`,
  );
  const [heard, unheard] = [groups.filter(({ untold }) => !untold), groups.filter(({ untold }) => untold)];
  const [for_people, untold] = await Promise.all([gist(ctx, actor, heard), gist(ctx, actor, unheard)]);
  return { for_people, untold, noticed: [...new Set(groups.flatMap(({ noticed }) => noticed ?? []))] };
}

async function gist(ctx: Context, actor: Actor, groups: Group[]): Promise<Gist> {
  const count = groups.reduce((sum, group) => sum + group.count, 0);
  // The largest groups become one row each, until the rest fit.
  let excess = count - MOST_ROWS;
  const rows = groups
    .toSorted((a, b) => b.count - a.count)
    .flatMap(({ count, worst, ranks }) => {
      if (excess <= 0 && ranks) return ranks.map((rank) => ({ rank, others: 0 }));
      excess -= count - 1;
      return { rank: worst, others: count - 1 };
    })
    .sort((a, b) => b.rank - a.rank)
    .slice(0, MOST_ROWS);
  const others = new Map(rows.map(({ rank, others }) => [rank % ID_SPAN, others]));
  const problems = await readProblems(ctx, actor, [...others.keys()]);
  return { count, items: problems.map((problem) => ({ ...problem, others: others.get(Number(problem.id)) ?? 0 })) };
}
