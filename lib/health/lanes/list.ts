import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { filterText, numberCursor, type Page, type PageQuery, pageQuery, toPage } from "@/lib/base/paging";
import { originOf } from "@/lib/base/url";
import { type Configuration, labelOf } from "@/lib/config/configuration";
import { lanesOf } from "@/lib/config/lanes";
import { laneStateSchema } from "@/lib/config/routing";
import { liveWorkers, missingSecretsOf } from "@/lib/config-edit/lacks";
import { deadLetterGroups } from "@/lib/history/deliveries/groups";
import { viewBy } from "@/lib/history/view";
import { currentConfiguration } from "@/lib/routing/current";
import { healthOf, holdOf, reasonOf } from "./health";
import { backlogOf, type LaneRow, readLaneRows } from "./rows";
import { healthSchema, type LaneView, laneSchema, type Series } from "./schemas";
import { readAllSeries } from "./stats";

export const laneQuerySchema = z.strictObject({
  ...pageQuery.shape,
  cursor: numberCursor,
  order: z.enum(["newest", "worst"]).default("newest"),
  q: filterText.optional().describe("Search: part of a key, a scope's label or an origin."),
  health: healthSchema.optional(),
  state: laneStateSchema.optional(),
  removed: z.stringbool().default(false).describe("Whether to list removed targets too."),
});

export async function listLanes(ctx: Context, query: z.output<typeof laneQuerySchema>): Promise<Page<LaneView>> {
  const all = await readLaneRows(ctx);
  const configuration = await currentConfiguration(ctx);
  const q = query.q?.toLowerCase();
  const rows = all.filter(
    (row) =>
      (query.removed || !row.removed) &&
      (!query.health || healthOf(row) === query.health) &&
      (!query.state || row.state === query.state) &&
      (!q || searchTexts(configuration, row).some((text) => text.toLowerCase().includes(q))),
  );
  const older = rows.filter(({ id }) => id < Number(query.cursor ?? Infinity));
  const page =
    query.order === "worst"
      ? pageByPosition(rows.toSorted(worstFirst), query)
      : toPage(older, query.limit, ({ id }) => String(id));
  return { ...page, items: await describeLanes(ctx, configuration, page.items) };
}

function searchTexts(configuration: Configuration, { target_key, scope }: LaneRow): string[] {
  return [target_key, labelOf(configuration, scope), originOf(lanesOf(configuration).get(target_key)?.url ?? "")];
}

/** For a list in the order of health. That changes between pages, so the cursor is only a position. */
export function pageByPosition<Item>(items: Item[], { cursor, limit }: PageQuery): Page<Item> {
  const start = Number(cursor ?? 0);
  return toPage(items.slice(start), limit, () => String(start + limit));
}

const worstFirst = (a: LaneRow, b: LaneRow): number => rank(a) - rank(b) || a.name.localeCompare(b.name) || a.id - b.id;

function rank(row: LaneRow): number {
  if (!row.in_use) return 5;
  const byHealth = { down: 0, degraded: 1, healthy: 3, idle: 4 }[healthOf(row)];
  return row.state === "paused" ? Math.min(byHealth, 2) : byHealth;
}

export async function describeLanes(ctx: Context, configuration: Configuration, rows: LaneRow[]): Promise<LaneView[]> {
  if (!rows[0]) return [];
  const ids = rows.map(({ id }) => id);
  const withDead = rows.filter(({ dead_letter }) => dead_letter > 0).map(({ id }) => id);
  const [seriesOf, groups, workers] = await Promise.all([
    readAllSeries(ctx.db.sql, ids, "24h", rows[0].now),
    deadLetterGroups(ctx, withDead),
    liveWorkers(ctx.db.sql),
  ]);
  const latestDead = new Map(groups.toReversed().map((group) => [group.target_id, group]));
  return rows.map((row) => {
    const lane = lanesOf(configuration).get(row.target_key);
    return viewBy(laneSchema, {
      ...row,
      id: String(row.id),
      scope_label: labelOf(configuration, row.scope),
      origin: lane ? originOf(lane.url) : null,
      fires: !!lane?.uses.length,
      verify_tls: !lane || [lane, ...lane.uses].every(({ target }) => target.verify_tls),
      missing_secrets: missingSecretsOf(workers, row.target_key),
      health: healthOf(row),
      reason: reasonOf(row, latestDead.get(String(row.id))),
      hold: holdOf(row, lane),
      next_probe_at: row.pending + row.retrying > 0 ? row.next_probe_at : null,
      backlog: backlogOf(row),
      last_day: lastDayOf(seriesOf(row.id)),
    });
  });
}

function lastDayOf({ points, total }: Series): LaneView["last_day"] {
  const [delivered, failed] = [points.map((point) => point.delivered), points.map((point) => point.failed)];
  return { from: points[0]?.at ?? "", delivered, failed, p95_ms: total.p95_ms };
}
