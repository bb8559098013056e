import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { withIsoTimes } from "@/lib/base/db/sql";
import { notFound } from "@/lib/base/errors";
import { filterText, type Page, type PageQuery, toPage } from "@/lib/base/paging";
import { knownTypes } from "@/lib/config/configuration";
import { type Standing, toldSchema } from "@/lib/config/holds";
import type { Watch } from "@/lib/config/watches";
import { scopeSchema } from "@/lib/events/schemas";
import { EVENT_FITS, matchOf } from "@/lib/history/events/match";
import { viewBy } from "@/lib/history/view";
import { countsType, graceOf, jobOf, missOf, proposePeriod } from "@/lib/policy/watch";
import { currentConfiguration } from "@/lib/routing/current";
import { readStanding, toldAt } from "../coverage";

const jobSchema = z.object({
  source_id: z.string(),
  state: z.enum(["waiting", "running", "ok", "failed", "missed"]),
  started_at: z.iso.datetime().nullable().describe("Of a run that has not ended."),
  run_seconds: z.array(z.number()).describe("How long its last ten runs took from `/start`, newest first."),
});
type JobView = z.output<typeof jobSchema>;

export const watchSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    events: z.array(z.string()),
    scope: z.string().nullable(),
    every_seconds: z.int().nullable(),
    cron: z.string().nullable(),
    time_zone: z.string().nullable(),
    grace_seconds: z.int().describe("The grace in force."),
    grace_is_default: z.boolean().describe("Whether it follows from the period."),
    level: z.enum(["problem", "urgent"]).describe("Of a miss."),
    enabled: z.boolean(),
    managed: z.boolean().describe("Whether `TIERHOOK_CONFIG_FILE` owns it."),
    state: z
      .enum(["waiting", "up", "missed"])
      .describe("`waiting` until its first event, and while it is switched off."),
    last_seen_at: z.iso.datetime().nullable(),
    due_at: z.iso.datetime().nullable().describe("When the next event is due, or was. The grace comes after it."),
    job: jobSchema.nullable().describe("Set if it is on one `ping` source alone."),
    told: toldSchema.describe(`Whether anybody would hear of a miss. ${toldSchema.description}`),
    warnings: z.array(z.string()),
  })
  .meta({ id: "Watch" });
export type WatchView = z.output<typeof watchSchema>;

type Row = Watch &
  Pick<WatchView, "name" | "state" | "last_seen_at" | "due_at"> &
  Pick<JobView, "started_at" | "run_seconds"> & { missed_at: string | null; failure_id: string | null; now: string };

const LIST = `
  select *, now(),
         case when missed_at is not null then 'missed' when last_seen_at >= counts_from then 'up' else 'waiting' end as state
  from watches where (:after::text is null or name > :after) and (:id::text is null or id::text = :id)
  order by name limit :limit::int`;

type Which = { after?: string; id?: string; limit?: number };

/** By name. */
export function readWatchRows(ctx: Context, { after, id, limit }: Which = {}): Promise<Row[]> {
  return withIsoTimes(ctx.db.sql)(LIST, { after, id, limit });
}

export async function readWatches(ctx: Context, standing: Standing, which?: Which): Promise<WatchView[]> {
  const { configuration } = standing;
  return (await readWatchRows(ctx, which)).map((row) => {
    const { settings, started_at, run_seconds } = row;
    const source = jobOf(configuration, settings);
    const { scope, level } = missOf(configuration, settings);
    const told = toldAt(standing, scope, { type: "tierhook.watch.missed", level });
    return viewBy(watchSchema, {
      ...row,
      ...{ scope: null, every_seconds: null, cron: null, time_zone: null, enabled: true, ...settings },
      grace_seconds: graceOf(settings),
      grace_is_default: settings.grace_seconds === undefined,
      level,
      told,
      job: source ? { source_id: source.id, state: jobState(row), started_at, run_seconds } : null,
      warnings: [...(told === "no" ? [UNHEARD] : []), ...(settings.events.includes("sync.completed") ? [IDLE] : [])],
    });
  });
}

const UNHEARD =
  "Nobody would be told if it is missed. That takes a working target with ** or tierhook.watch.* in its events, and a min_level that the miss reaches.";
const IDLE = "The sync daemon sends sync.completed only when a file has changed, so an idle folder counts as missed.";

function jobState({ settings, state, started_at, missed_at, failure_id, now }: Row): JobView["state"] {
  if (!started_at && failure_id) return "failed";
  if (!started_at) return state === "up" ? "ok" : state;
  // A watch is missed only once, so a run that starts after that is judged here.
  const isInTime = Date.parse(now) < Date.parse(started_at) + graceOf(settings) * 1000;
  return !missed_at || (started_at > missed_at && isInTime) ? "running" : "missed";
}

export async function listWatches(ctx: Context, { limit, cursor }: PageQuery): Promise<Page<WatchView>> {
  const watches = await readWatches(ctx, await readStanding(ctx), { after: cursor, limit: limit + 1 });
  return toPage(watches, limit, ({ name }) => name);
}

export async function getWatch(ctx: Context, id: string): Promise<WatchView> {
  const [watch] = await readWatches(ctx, await readStanding(ctx), { id });
  if (!watch) throw notFound("such watch");
  return watch;
}

export const proposalQuery = z.object({
  events: filterText.describe("Types or patterns, with commas between them."),
  scope: scopeSchema.optional(),
});

export const proposalSchema = z
  .object({
    every_seconds: z.int(),
    longest_gap_seconds: z.int().nullable().describe("Between the recent events. Null if there are too few to tell."),
  })
  .meta({ id: "WatchProposal" });

const RECENT_SECONDS = `
  select distinct date_trunc('second', received_at) as at
  from (select received_at from events e where ${EVENT_FITS} order by seq desc limit 20000) recent order by at`;

/** A period for a new watch, from the stored events that it would have counted. */
export async function proposeWatch(
  ctx: Context,
  { events, scope = "global" }: z.output<typeof proposalQuery>,
): Promise<z.output<typeof proposalSchema>> {
  const { sql } = ctx.db;
  const configuration = await currentConfiguration(ctx);
  const wanted = events.split(",");
  const type = [...knownTypes(configuration)].filter((stored) => countsType(configuration, wanted, stored));
  const subject = scope.startsWith("pair:") ? { pair: scope.slice(5) } : scope === "global" ? {} : { account: scope };
  const match = await matchOf(sql, configuration, subject, false);
  const seconds = await sql<{ at: Date }>(RECENT_SECONDS, { ...match, type });
  return proposePeriod(seconds.map(({ at }) => Number(at)));
}
