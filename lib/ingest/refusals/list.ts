import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import { withIsoTimes } from "@/lib/base/db/sql";
import type { Actor } from "@/lib/base/roles";
import { currentConfiguration } from "@/lib/routing/current";
import { flushTallies, REFUSALS_KEPT } from "../tallies";
import type { Refusal } from "./schemas";

/** The latest first. `within` is an interval in SQL. */
export async function listRefusals(ctx: Context, within = REFUSALS_KEPT): Promise<Refusal[]> {
  await flushTallies(ctx);
  const names = [...(await currentConfiguration(ctx)).sources.values()].map(({ id, name }) => [id, name]);
  return withIsoTimes(ctx.db.sql)(
    `select code, token, $1::json ->> source_id as source, address, detail, count, first_at, last_at from refusals
     where last_at >= now() - ${within} order by last_at desc, id`,
    [JSON.stringify(Object.fromEntries(names))],
  );
}

/** A group that was refused again after `until` stays, so nobody clears what they have not seen. */
export async function clearRefusals(ctx: Context, actor: Actor, until?: string): Promise<{ cleared: number }> {
  await flushTallies(ctx);
  return ctx.db.transaction(async (tx) => {
    const { count } = await tx.prisma.refusal.deleteMany({ where: { lastAt: { lte: until } } });
    await recordAudit(tx, actor, { action: "refusals.clear", subject: "refusals", after: { cleared: count } });
    return { cleared: count };
  });
}
