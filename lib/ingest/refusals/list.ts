import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import { withIsoTimes } from "@/lib/base/db/sql";
import type { Actor } from "@/lib/base/roles";
import { currentConfiguration } from "@/lib/routing/current";
import { flushRefusals, KEPT } from "./record";
import type { Refusal } from "./schemas";

/** All that are kept, the latest first. */
export async function listRefusals(ctx: Context): Promise<Refusal[]> {
  await flushRefusals(ctx);
  const names = [...(await currentConfiguration(ctx)).sources.values()].map(({ id, name }) => [id, name]);
  return withIsoTimes(ctx.db.sql)(
    `select code, token, $1::json ->> source_id as source, address, detail, count, first_at, last_at from refusals
     where last_at >= now() - ${KEPT} order by last_at desc, id`,
    [JSON.stringify(Object.fromEntries(names))],
  );
}

/** A group that was refused again after `until` stays, so nobody clears what they have not seen. */
export async function clearRefusals(ctx: Context, actor: Actor, until?: string): Promise<{ cleared: number }> {
  await flushRefusals(ctx);
  return ctx.db.transaction(async (tx) => {
    const { count } = await tx.prisma.refusal.deleteMany({ where: { lastAt: { lte: until } } });
    await recordAudit(tx, actor, { action: "refusals.clear", subject: "refusals", after: { cleared: count } });
    return { cleared: count };
  });
}
