// What was refused, for an operator to read and clear: requests, and rows of the SQL inbox.
import { z } from "zod";
import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import { withIsoTimes } from "@/lib/base/db/sql";
import { notFound } from "@/lib/base/errors";
import { type Page, type PageQuery, toPage } from "@/lib/base/paging";
import type { Actor } from "@/lib/base/roles";
import { currentConfiguration } from "@/lib/routing/current";
import { flushTallies, REFUSAL_DAYS } from "./tallies";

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

const LIST_REFUSALS = `
  select code, token, :names::json ->> source_id as source, address, detail, count, first_at, last_at from refusals
  where last_at >= now() - :days::int * interval '1 day' order by last_at desc, id`;

/** Those of the last `days`, the latest first. */
export async function listRefusals(ctx: Context, days = REFUSAL_DAYS): Promise<Refusal[]> {
  await flushTallies(ctx);
  const names = [...(await currentConfiguration(ctx)).sources.values()].map(({ id, name }) => [id, name]);
  return withIsoTimes(ctx.db.sql)(LIST_REFUSALS, { names: JSON.stringify(Object.fromEntries(names)), days });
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

const LIST_INBOX = `
  select id::text, refusal as detail from inbox where refusal is not null and id > :cursor
  order by inbox.id limit :limit::int + 1`;

/** The rows of `tierhook.inbox` that a worker refused, oldest first. */
export async function listInbox(ctx: Context, { limit, cursor = "0" }: PageQuery): Promise<Page<InboxRow>> {
  return toPage(await ctx.db.sql<InboxRow>(LIST_INBOX, { limit, cursor }), limit, ({ id }) => id);
}

const DISCARD = "delete from inbox where refusal is not null and id::text = :id returning refusal";

export function discardInboxRow(ctx: Context, actor: Actor, id: string): Promise<void> {
  return ctx.db.transaction(async (tx) => {
    const [row] = await tx.sql(DISCARD, { id });
    if (!row) throw notFound("such refused row in the inbox");
    await recordAudit(tx, actor, { action: "inbox.discard", subject: id, before: row });
  });
}
