import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { withIsoTimes } from "@/lib/base/db/sql";
import { notFound } from "@/lib/base/errors";
import { type Page, type PageQuery, toPage } from "@/lib/base/paging";
import { MOST_WATCHES, type Watch } from "@/lib/config/watches";
import { scheduleInWords } from "@/lib/events/schedule";
import { graceOf } from "@/lib/policy/watch";
import type { Attention } from "../status/schemas";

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
    enabled: z.boolean(),
    managed: z.boolean().describe("Whether `TIERHOOK_CONFIG_FILE` owns it."),
    state: z
      .enum(["waiting", "up", "missed"])
      .describe("`waiting` until its first event, and while it is switched off."),
    last_seen_at: z.iso.datetime().nullable(),
    due_at: z.iso.datetime().nullable().describe("When the next event is due, or was. The grace comes after it."),
  })
  .meta({ id: "Watch" });
export type WatchView = z.output<typeof watchSchema>;

type Row = Watch & Pick<WatchView, "state" | "last_seen_at" | "due_at">;

async function readWatches(ctx: Context, condition: string, values: unknown[], limit: number): Promise<WatchView[]> {
  const rows = await withIsoTimes(ctx.db.sql)<Row>(
    `select id, settings, managed, last_seen_at, due_at,
            case when missed_at is not null then 'missed' when last_seen_at >= counts_from then 'up' else 'waiting' end as state
     from watches where ${condition} order by name limit ${limit}`,
    values,
  );
  return rows.map(({ id, settings, ...state }) => ({
    id,
    ...{ scope: null, every_seconds: null, cron: null, time_zone: null, enabled: true, ...settings },
    grace_seconds: graceOf(settings),
    grace_is_default: settings.grace_seconds === undefined,
    ...state,
  }));
}

export async function listWatches(ctx: Context, { limit, cursor = "" }: PageQuery): Promise<Page<WatchView>> {
  return toPage(await readWatches(ctx, "name > $1", [cursor], limit + 1), limit, ({ name }) => name);
}

export async function getWatch(ctx: Context, id: string): Promise<WatchView> {
  const [watch] = await readWatches(ctx, "id::text = $1", [id], 1);
  if (!watch) throw notFound("such watch");
  return watch;
}

export function enabledWatches(ctx: Context): Promise<WatchView[]> {
  return readWatches(ctx, "due_at is not null", [], MOST_WATCHES);
}

export async function attentionToWatches(ctx: Context): Promise<Attention[]> {
  return (await readWatches(ctx, "missed_at is not null", [], MOST_WATCHES)).map((watch) => ({
    kind: "watch_missed",
    message: `${watch.name} has ${watch.last_seen_at ? "gone quiet" : "not been heard from"}.`,
    next_step: `It should send \`${watch.events.join("` or `")}\` ${scheduleInWords(watch)}. Check that it still runs.`,
    target_id: null,
  }));
}
