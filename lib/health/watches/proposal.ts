import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { filterText } from "@/lib/base/paging";
import { knownTypes } from "@/lib/config/known-types";
import { scopeSchema } from "@/lib/events/scope";
import { binder, matchConditions, matchOf } from "@/lib/history/events/match";
import { proposePeriod } from "@/lib/policy/watch";
import { currentConfiguration } from "@/lib/routing/current";
import { countsType } from "./counts";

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

const MOST_EVENTS = 20_000;

/** A period for a new watch, from the stored events that it would have counted. */
export async function proposeWatch(
  ctx: Context,
  { events, scope = "global" }: z.output<typeof proposalQuery>,
): Promise<z.output<typeof proposalSchema>> {
  const { sql } = ctx.db;
  const configuration = await currentConfiguration(ctx);
  const wanted = { events: events.split(",") };
  const type = [...knownTypes(configuration)].filter((stored) => countsType(configuration, wanted, stored));
  const subject = scope.startsWith("pair:") ? { pair: scope.slice(5) } : scope === "global" ? {} : { account: scope };
  const values: unknown[] = [];
  const conditions = matchConditions({ ...(await matchOf(sql, subject)), type }, binder(values));
  const seconds = await sql<{ at: Date }>(
    `select distinct date_trunc('second', received_at) as at from (
       select received_at from events e where ${conditions.join(" and ")} order by seq desc limit ${MOST_EVENTS}) recent
     order by at`,
    values,
  );
  return proposePeriod(seconds.map(({ at }) => Number(at)));
}
