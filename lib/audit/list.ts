import { z } from "zod";
import type { Context } from "@/lib/context";
import { type Page, pageQuery, toPage } from "@/lib/paging";
import { newestFirst } from "@/lib/row-id";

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
  q: z.string().optional().describe("Text in the actor, the action or the subject, in any letter case."),
});

export async function listAudit(ctx: Context, query: z.output<typeof auditQuery>): Promise<Page<AuditEntry>> {
  const { actor, action, subject, q } = query;
  const page = newestFirst(query);
  const actions = action ? [{ action }, { action: { startsWith: literally(`${action}.`) } }] : undefined;
  const contains = { contains: literally(q ?? ""), mode: "insensitive" } as const;
  const search = q ? { OR: [{ actor: contains }, { action: contains }, { subject: contains }] } : undefined;
  const rows = await ctx.db.prisma.auditEntry.findMany({
    ...page,
    where: { ...page.where, actor, subject, OR: actions, AND: search },
  });
  const entries = rows.map(({ id, at, actorKind, ...change }) => ({
    id: String(id),
    at: at.toISOString(),
    actor_kind: actorKind as AuditEntry["actor_kind"],
    ...change,
  }));
  return toPage(entries, query.limit, ({ id }) => id);
}

/** Prisma hands the text to LIKE as it is. */
function literally(text: string): string {
  return text.replace(/[\\%_]/g, "\\$&");
}
