import { z } from "zod";
import { newestFirst } from "@/lib/access/serial-id";
import type { Context } from "@/lib/context";
import { type Page, pageQuery, toPage } from "@/lib/paging";

export const auditEntrySchema = z
  .object({
    id: z.string(),
    at: z.iso.datetime(),
    actor: z.string().describe("A user's email, a token's name, or the setting that Tierhook acted on."),
    actor_kind: z.enum(["user", "token", "system"]),
    action: z.string().describe("`noun.verb`, such as `token.create`."),
    subject: z.string(),
    before: z.unknown(),
    after: z.unknown(),
  })
  .meta({ id: "AuditEntry" });
export type AuditEntry = z.output<typeof auditEntrySchema>;

export const auditQuery = pageQuery.extend({
  actor: z.string().optional(),
  action: z.string().optional().describe("A whole action, or its noun alone: `token`."),
  subject: z.string().optional(),
});

export async function listAudit(ctx: Context, query: z.output<typeof auditQuery>): Promise<Page<AuditEntry>> {
  const { actor, action, subject } = query;
  const page = newestFirst(query);
  const actions = action ? [{ action }, { action: { startsWith: `${action}.` } }] : undefined;
  const rows = await ctx.db.prisma.auditEntry.findMany({
    ...page,
    where: { ...page.where, actor, subject, OR: actions },
  });
  const entries = rows.map(({ id, at, actorKind, ...change }) => ({
    id: String(id),
    at: at.toISOString(),
    actor_kind: actorKind as AuditEntry["actor_kind"],
    ...change,
  }));
  return toPage(entries, query.limit, ({ id }) => id);
}
