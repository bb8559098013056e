import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { listNewest, type Page, pageQuery } from "@/lib/base/paging";
import { labelOf } from "@/lib/config/configuration";
import type { Scope } from "@/lib/events/scope";
import { currentConfiguration } from "@/lib/routing/current";
import { DEEDS } from "./deeds";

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
  q: z
    .string()
    .optional()
    .describe(
      "Words that must all be in the actor, the action or the subject, also as the pages word them, in any letter case.",
    ),
});

/** The words are looked for in an entry as its row on the page reads. A target's key is `scope|name`. */
const ENTRIES = `
  select id, at, actor, actor_kind, action, subject, before, after from audit_entries
  where (:actor::text is null or actor = :actor) and (:subject::text is null or subject = :subject)
    and (:action = '' or action = :action or split_part(action, '.', 1) = :action)
    and (:words::text[] is null or concat_ws(' ', actor, nullif(actor_kind, 'user'), action, :deeds::jsonb ->> action,
      subject, case when subject like '%|%' then 'at' end, :labels::jsonb ->> regexp_replace(subject, '[|][^|]+$', ''),
      after ->> 'delivery', after ->> 'event_id') ilike all (:words))`;

export async function listAudit(ctx: Context, query: z.output<typeof auditQuery>): Promise<Page<AuditEntry>> {
  const { actor, action = "", subject, q = "" } = query;
  const words = q.match(/\S+/g)?.map((word) => `%${word.replace(/[\\%_]/g, "\\$&")}%`);
  const names = { deeds: Object.fromEntries(DEEDS), labels: words ? await pairLabels(ctx) : {} };
  return listNewest(ctx.db.sql, ENTRIES, query, { actor, action, subject, words, ...names });
}

async function pairLabels(ctx: Context): Promise<Record<string, string>> {
  const configuration = await currentConfiguration(ctx);
  const pairs = [...configuration.pairs.values()].map(({ uid }): Scope => `pair:${uid}`);
  return Object.fromEntries(pairs.map((scope) => [scope, labelOf(configuration, scope)]));
}
