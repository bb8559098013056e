import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { filterText, numberCursor, type Page, pageQuery, toPage } from "@/lib/base/paging";
import { originOf } from "@/lib/base/url";
import { type Configuration, labelOf } from "@/lib/config/configuration";
import { lanesOf } from "@/lib/config/lanes";
import { laneStateSchema } from "@/lib/config/routing";
import { deadLetterGroups } from "@/lib/history/deliveries/groups";
import { currentConfiguration } from "@/lib/routing/current";
import { liveWorkers, missingSecretsOf } from "../status/workers";
import { healthOf, holdOf, reasonOf } from "./health";
import { backlogOf, type LaneRow, readLaneRows } from "./rows";
import { healthSchema, type LaneView } from "./schemas";
import { readLastDay } from "./stats";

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
  const page = query.order === "worst" ? worstFirst(rows, query) : newestFirst(rows, query);
  return { ...page, items: await describeLanes(ctx, configuration, page.items) };
}

function searchTexts(configuration: Configuration, { target_key, scope }: LaneRow): string[] {
  return [target_key, labelOf(configuration, scope), originOf(lanesOf(configuration).get(target_key)?.url ?? "")];
}

type Paging = { cursor?: string; limit: number };

function newestFirst(rows: LaneRow[], { cursor, limit }: Paging): Page<LaneRow> {
  const older = rows.filter(({ id }) => id < Number(cursor ?? Infinity));
  return toPage(older, limit, ({ id }) => String(id));
}

/** Health changes between pages, so this cursor is only a position. */
function worstFirst(rows: LaneRow[], { cursor, limit }: Paging): Page<LaneRow> {
  const sorted = rows.toSorted((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name) || a.id - b.id);
  const start = Number(cursor ?? 0);
  return toPage(sorted.slice(start), limit, () => String(start + limit));
}

function rank(row: LaneRow): number {
  if (!row.in_use) return 5;
  const byHealth = { down: 0, degraded: 1, healthy: 3, idle: 4 }[healthOf(row)];
  return row.state === "paused" ? Math.min(byHealth, 2) : byHealth;
}

export async function describeLanes(ctx: Context, configuration: Configuration, rows: LaneRow[]): Promise<LaneView[]> {
  const ids = rows.map(({ id }) => id);
  const withDead = rows.filter(({ dead_letter }) => dead_letter > 0).map(({ id }) => id);
  const [lastDayOf, groups, workers] = await Promise.all([
    readLastDay(ctx.db.sql, ids, rows[0]?.now ?? new Date()),
    deadLetterGroups(ctx, withDead),
    liveWorkers(ctx.db.sql),
  ]);
  const latestDead = new Map(groups.toReversed().map((group) => [group.target_id, group]));
  const missing = missingSecretsOf(workers);
  return rows.map((row) => {
    const lane = lanesOf(configuration).get(row.target_key);
    return {
      id: String(row.id),
      target_key: row.target_key,
      name: row.name,
      scope: row.scope,
      scope_label: labelOf(configuration, row.scope),
      origin: lane ? originOf(lane.url) : null,
      state: row.state,
      removed: row.removed,
      fires: !!lane?.uses.length,
      verify_tls: !lane || [lane, ...lane.uses].every(({ target }) => target.verify_tls),
      missing_secrets: missing.get(row.target_key) ?? [],
      health: healthOf(row),
      reason: reasonOf(row, latestDead.get(String(row.id))),
      hold: holdOf(row, lane),
      created_at: row.created_at.toISOString(),
      paused_at: row.paused_at?.toISOString() ?? null,
      breaker_opened_at: row.breaker_opened_at?.toISOString() ?? null,
      next_probe_at: row.pending + row.retrying > 0 ? (row.next_probe_at?.toISOString() ?? null) : null,
      backlog: backlogOf(row),
      last_day: lastDayOf(row.id),
    };
  });
}
