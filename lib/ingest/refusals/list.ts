import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import type { Actor } from "@/lib/base/roles";
import { flushRefusals, KEPT } from "./record";
import type { Refusal } from "./schemas";

type Row = Omit<Refusal, "first_at" | "last_at"> & { first_at: Date; last_at: Date };

/** All that are kept, the latest first. */
export async function listRefusals(ctx: Context): Promise<Refusal[]> {
  await flushRefusals(ctx);
  const rows = await ctx.db.sql<Row>(
    `select code, token, address, detail, count, first_at, last_at from refusals
     where last_at >= now() - ${KEPT} order by last_at desc, id`,
  );
  return rows.map((row) => ({ ...row, first_at: row.first_at.toISOString(), last_at: row.last_at.toISOString() }));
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
