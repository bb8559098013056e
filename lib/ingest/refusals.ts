// What was refused, for an operator to read and clear: requests, and rows of the SQL inbox.
import { z } from "zod";
import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import { withIsoTimes } from "@/lib/base/db/sql";
import { notFound } from "@/lib/base/errors";
import { type Page, toPage } from "@/lib/base/paging";
import type { Actor } from "@/lib/base/roles";
import { currentConfiguration } from "@/lib/routing/current";
import { flushTallies, REFUSALS_KEPT } from "./tallies";

export const refusalSchema = z
  .object({
    code: z.string().describe("As in the problem document that the sender got."),
    token: z.string().nullable().describe("Its name, if it is known or was revoked."),
    source: z.string().nullable().describe("The source to whose address it came, by name."),
    address: z.string(),
    detail: z.string().describe("Of the latest request."),
    count: z.int().describe("Requests, not events."),
    first_at: z.iso.datetime(),
    last_at: z.iso.datetime(),
  })
  .meta({ id: "Refusal" });
export type Refusal = z.output<typeof refusalSchema>;

export const inboxRowSchema = z
  .object({ id: z.string(), detail: z.string().describe("Why no worker could take it in.") })
  .meta({ id: "InboxRow" });
type InboxRow = z.output<typeof inboxRowSchema>;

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

/** The rows of `tierhook.inbox` that a worker refused, oldest first. */
export async function listInbox(
  ctx: Context,
  { limit, cursor }: { limit: number; cursor?: string },
): Promise<Page<InboxRow>> {
  const rows = await ctx.db.sql<InboxRow>(
    "select id::text, refusal as detail from inbox where refusal is not null and id > $1 order by inbox.id limit $2",
    [cursor ?? 0, limit + 1],
  );
  return toPage(rows, limit, ({ id }) => id);
}

export function discardInboxRow(ctx: Context, actor: Actor, id: string): Promise<void> {
  return ctx.db.transaction(async (tx) => {
    const [row] = await tx.sql("delete from inbox where refusal is not null and id::text = $1 returning refusal", [id]);
    if (!row) throw notFound("such refused row in the inbox");
    await recordAudit(tx, actor, { action: "inbox.discard", subject: id, before: row });
  });
}
