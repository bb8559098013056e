import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { withIsoTimes } from "@/lib/base/db/sql";
import { newestFirst, type Page, pageQuery, toPage } from "@/lib/base/paging";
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

/** An entry as its row reads. $7 holds the actions' words, and $8 the pairs' labels; a target's key is `scope|name`. */
const SEARCHED = `concat_ws(' ', actor, nullif(actor_kind, 'user'), action, $7::jsonb ->> action, subject,
  case when subject like '%|%' then 'at' end, $8::jsonb ->> regexp_replace(subject, '[|][^|]+$', ''),
  after ->> 'delivery', after ->> 'event_id')`;

export async function listAudit(ctx: Context, query: z.output<typeof auditQuery>): Promise<Page<AuditEntry>> {
  const { actor, action, subject, q = "" } = query;
  const { where, take } = newestFirst(query);
  const words = q.match(/\S+/g)?.map((word) => `%${word.replace(/[\\%_]/g, "\\$&")}%`);
  const names = [Object.fromEntries(DEEDS), words ? await pairLabels(ctx) : {}];
  const entries = await withIsoTimes(ctx.db.sql)<AuditEntry>(
    `select id::text, at, actor, actor_kind, action, subject, before, after from audit_entries
     where ($1::bigint is null or id < $1) and ($3::text is null or actor = $3) and ($4::text is null or subject = $4)
       and ($5::text is null or action = $5 or split_part(action, '.', 1) = $5)
       and ($6::text[] is null or ${SEARCHED} ilike all ($6))
     order by audit_entries.id desc limit $2`,
    [where.id?.lt, take, actor, subject, action || null, words, ...names],
  );
  return toPage(entries, query.limit, ({ id }) => id);
}

async function pairLabels(ctx: Context): Promise<Record<string, string>> {
  const configuration = await currentConfiguration(ctx);
  const pairs = [...configuration.pairs.values()].map(({ uid }): Scope => `pair:${uid}`);
  return Object.fromEntries(pairs.map((scope) => [scope, labelOf(configuration, scope)]));
}
