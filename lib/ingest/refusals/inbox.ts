import { recordAudit } from "@/lib/base/audit";
import type { Context } from "@/lib/base/context";
import { notFound } from "@/lib/base/errors";
import { type Page, toPage } from "@/lib/base/paging";
import type { Actor } from "@/lib/base/roles";
import type { InboxRow } from "./schemas";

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
