import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { filterText, pageQuery, toPage } from "@/lib/base/paging";
import { numberCursor } from "@/lib/base/row-id";
import { labelOf } from "@/lib/config/configuration";
import { type Reach, reachOf, reachSchema } from "@/lib/config/coverage";
import { pairScope } from "@/lib/events/scope";
import { currentRouting } from "@/lib/routing/current";
import { healthOf } from "./lanes/health";
import { readLaneRows } from "./lanes/rows";
import { healthSchema } from "./lanes/schemas";

const DELETION = "deletion.blocked";
const TOLD = ["no", "perhaps", "yes"] as const;

export const coverageQuerySchema = z.strictObject({
  ...pageQuery.shape,
  cursor: numberCursor,
  event: filterText.default(DELETION).describe("The type that `targets` is about."),
  q: filterText.optional().describe("Search: part of a pair's label, uid or account."),
});

const cellSchema = reachSchema.extend({
  target_id: z.string().nullable().describe("Its lane, as `/api/targets` has it."),
  health: healthSchema.nullable(),
});
export type CoverageCell = z.output<typeof cellSchema>;

const rowSchema = z.object({
  uid: z.string(),
  label: z.string(),
  account: z.string().nullable(),
  told: z
    .enum(TOLD)
    .describe(
      "Whether anybody would hear of a blocked deletion. `perhaps`: only a conditional, paused or down target.",
    ),
  targets: z.array(cellSchema),
});
export type CoverageRow = z.output<typeof rowSchema>;

export const coverageSchema = z
  .object({
    items: z.array(rowSchema),
    next_cursor: z.string().nullable(),
    event: z.string(),
    names: z.array(z.string()).describe("The targets of this page's pairs, those that most pairs have first."),
    matched: z.int().describe("The pairs that `q` finds."),
    told: z.record(z.enum(TOLD), z.int()).describe("How many of all pairs have each value of `told`."),
  })
  .meta({ id: "Coverage", description: "Every pair against every target. Pairs that nobody is told of come first." });
export type Coverage = z.output<typeof coverageSchema>;

export async function readCoverage(ctx: Context, query: z.output<typeof coverageQuerySchema>): Promise<Coverage> {
  const routing = await currentRouting(ctx);
  const { configuration } = routing;
  const lanes = new Map((await readLaneRows(ctx)).map((row) => [row.target_key, row]));
  const withLane = (reach: Reach): CoverageCell => {
    const lane = lanes.get(reach.target_key);
    return { ...reach, target_id: lane ? String(lane.id) : null, health: lane ? healthOf(lane) : null };
  };
  const all = [...configuration.pairs.values()].map(({ uid, account_id }): CoverageRow => {
    const targets = reachOf(routing, uid, DELETION).map(withLane);
    return {
      uid,
      label: labelOf(configuration, pairScope(uid)),
      account: account_id || null,
      told: toldBy(targets),
      targets,
    };
  });

  const q = query.q?.toLowerCase() ?? "";
  const byLabel = new Intl.Collator("en", { numeric: true }).compare;
  const matched = all
    .filter(({ uid, label, account }) => [uid, label, account].some((text) => text?.toLowerCase().includes(q)))
    .sort((a, b) => TOLD.indexOf(a.told) - TOLD.indexOf(b.told) || byLabel(a.label, b.label));
  // Health changes between pages, so the cursor is only a position.
  const start = Number(query.cursor ?? 0);
  const page = toPage(matched.slice(start), query.limit, () => String(start + query.limit));
  const items = page.items.map((row) =>
    query.event === DELETION ? row : { ...row, targets: reachOf(routing, row.uid, query.event).map(withLane) },
  );
  const count = (value: CoverageRow["told"]): number => all.filter(({ told }) => told === value).length;
  const told = { no: count("no"), perhaps: count("perhaps"), yes: count("yes") };
  return { ...page, items, event: query.event, names: commonestFirst(items), matched: matched.length, told };
}

function toldBy(cells: CoverageCell[]): CoverageRow["told"] {
  if (cells.some(({ state, health }) => state === "gets" && health !== "down")) return "yes";
  return cells.some(({ state }) => ["gets", "conditional", "paused"].includes(state)) ? "perhaps" : "no";
}

function commonestFirst(rows: CoverageRow[]): string[] {
  const counts = new Map<string, number>();
  for (const { name } of rows.flatMap(({ targets }) => targets)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).map(([name]) => name);
}
