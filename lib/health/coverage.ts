import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { filterText, numberCursor, pageQuery } from "@/lib/base/paging";
import { labelOf } from "@/lib/config/configuration";
import type { EffectiveTarget } from "@/lib/config/fields";
import {
  holdSchema,
  holdsOn,
  knownAt,
  neverMeets,
  type Standing,
  toldSchema,
  type WouldTell,
  wouldTell,
} from "@/lib/config/holds";
import { isForPerson } from "@/lib/config/person";
import { placeOf } from "@/lib/config/place";
import { type Asked, outcomesFor, routeEvent, routeType } from "@/lib/config/route-event";
import { readLacks } from "@/lib/config-edit/lacks";
import { prefixOf } from "@/lib/events/patterns";
import { pairScope, type Scope, subjectAt } from "@/lib/events/scope";
import { muteMatches } from "@/lib/problems/mutes";
import { activeMutes } from "@/lib/queue/reminders";
import { currentRouting } from "@/lib/routing/current";
import { healthOf } from "./lanes/health";
import { pageByPosition } from "./lanes/list";
import { type LaneRow, readLaneRows } from "./lanes/rows";
import { healthSchema } from "./lanes/schemas";

const DELETION = "deletion.blocked";
const TOLD = toldSchema.options;

export const coverageQuerySchema = z.strictObject({
  ...pageQuery.shape,
  cursor: numberCursor,
  event: filterText.default(DELETION).describe("The type that `targets` is about."),
  q: filterText.optional().describe("Search: part of a pair's label, uid or account."),
});

const cellSchema = z.object({
  name: z.string(),
  target_key: z.string(),
  state: z
    .enum(["gets", ...holdSchema.shape.state.options, "passed_over", "off"])
    .describe("`passed_over`: it fires for the pair, but not for this type. `off`: it does not fire for the pair."),
  reason: z.string().nullable(),
  include_paths: z.boolean(),
  overridden_at: z.string().nullable().describe("The lowest scope that changes it, below the one that defines it."),
  target_id: z.string().nullable().describe("Its lane, as `/api/targets` has it."),
  health: healthSchema.nullable(),
});
export type CoverageCell = z.output<typeof cellSchema>;

const rowSchema = z.object({
  uid: z.string(),
  label: z.string(),
  account: z.string().nullable(),
  told: toldSchema.describe(`Whether anybody would hear of a blocked deletion. ${toldSchema.description}`),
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
    told: z.record(toldSchema, z.int()).describe("How many of all pairs have each value of `told`."),
  })
  .meta({ id: "Coverage", description: "Every pair against every target. Pairs that nobody is told of come first." });
export type Coverage = z.output<typeof coverageSchema>;

type LaneStanding = Standing & { rows: Map<string, LaneRow> };

/** The routing, and all else that decides now whether a target is told. */
export async function readStanding(ctx: Context): Promise<LaneStanding> {
  const routing = await currentRouting(ctx);
  const { configuration } = routing;
  const rows = new Map((await readLaneRows(ctx)).map((row) => [row.target_key, row]));
  const mutes = await activeMutes(ctx.db.sql);
  return {
    ...routing,
    rows,
    lacks: await readLacks(ctx.db.sql),
    isDown: ({ target_key }) => rows.get(target_key)?.down ?? false,
    isMuted(target, scope, type = "") {
      const { pair, account } = subjectAt(scope);
      const subject = { pair, account: routeEvent(configuration, type, { pair, account }).account };
      const what = { subject, source_id: configuration.sources.get(prefixOf(type))?.id, title: "" };
      return isForPerson(target) && mutes.some((mute) => muteMatches(mute, what, configuration, target.name));
    },
  };
}

/** Whether someone would be told of such an event at this scope. `explainScope` gives the reasons too. */
export function toldAt(standing: Standing, scope: Scope, asked: Asked): WouldTell {
  return wouldTell(standing, scope, routeType(standing.configuration, scope, asked).targets, asked);
}

export async function readCoverage(ctx: Context, query: z.output<typeof coverageQuerySchema>): Promise<Coverage> {
  const standing = await readStanding(ctx);
  const { configuration } = standing;
  const all = [...configuration.pairs.values()].map(({ uid, account_id }) => ({
    uid,
    label: labelOf(configuration, pairScope(uid)),
    account: account_id || null,
    told: toldAt(standing, pairScope(uid), { type: DELETION }),
  }));

  const q = query.q?.toLowerCase() ?? "";
  const byLabel = new Intl.Collator("en", { numeric: true }).compare;
  const matched = all
    .filter(({ uid, label, account }) => [uid, label, account].some((text) => text?.toLowerCase().includes(q)))
    .sort((a, b) => TOLD.indexOf(a.told) - TOLD.indexOf(b.told) || byLabel(a.label, b.label));
  const page = pageByPosition(matched, query);
  const items = page.items.map((row) => ({ ...row, targets: cellsOf(standing, row.uid, query.event) }));
  const count = (value: CoverageRow["told"]): number => all.filter(({ told }) => told === value).length;
  const told = { no: count("no"), perhaps: count("perhaps"), yes: count("yes") };
  return { ...page, items, event: query.event, names: commonestFirst(items), matched: matched.length, told };
}

function commonestFirst(rows: CoverageRow[]): string[] {
  const counts = new Map<string, number>();
  for (const { name } of rows.flatMap(({ targets }) => targets)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).map(([name]) => name);
}

/** What each of a pair's targets would do with an event of this type. */
function cellsOf(standing: LaneStanding, uid: string, type: string): CoverageCell[] {
  const scope = pairScope(uid);
  const route = routeType(standing.configuration, scope, { type });
  const { scopes } = placeOf(standing.configuration, scope);
  return [...outcomesFor(standing.configuration, scopes, type)].map(([name, { target, dropped }]) => {
    const { target_key, include_paths } = target;
    const row = standing.rows.get(target_key);
    const lane = { target_key, target_id: row ? String(row.id) : null, health: row ? healthOf(row) : null };
    const facts = { name, ...lane, include_paths, overridden_at: overriddenAt(target, scopes) };
    const reason = route.passed_over.find((passed) => passed.name === name)?.reason;
    if (reason) return { ...facts, state: dropped ? "off" : "passed_over", reason };
    const [hold] = holdsOn(standing, scope, [target], { type });
    if (!hold) return { ...facts, state: "gets", reason: null };
    const isNever = neverMeets(target, type, knownAt(standing.configuration, scope, type));
    return { ...facts, state: isNever ? "passed_over" : hold.state, reason: hold.reason };
  });
}

function overriddenAt({ sources }: EffectiveTarget, scopes: Scope[]): Scope | null {
  const below = scopes.slice(scopes.indexOf(sources.name as Scope) + 1);
  return below.findLast((scope) => Object.values(sources).includes(scope)) ?? null;
}
