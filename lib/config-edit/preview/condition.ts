import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { invalid } from "@/lib/base/errors";
import { isOfSource } from "@/lib/config/configuration";
import { inheritedShape } from "@/lib/config/fields";
import { knownTypes } from "@/lib/config/known-types";
import { wants } from "@/lib/events/patterns";
import { scopeSchema, subjectAt, subjectShape } from "@/lib/events/scope";
import { conditionProblem } from "@/lib/payload/check-condition";
import { conditionHolds } from "@/lib/payload/condition";
import { outlookOf, outlookSchema } from "@/lib/payload/outlook";
import { currentConfiguration } from "@/lib/routing/current";
import { readStoredEvent } from "./stored-event";

export const conditionDraftSchema = z.strictObject({
  when: inheritedShape.when.unwrap(),
  when_events: inheritedShape.when_events,
  events: inheritedShape.events.describe("Only events that match these patterns; `*` unless set."),
  events_excluded: inheritedShape.events.describe("Patterns to leave out."),
  scope: scopeSchema.optional().describe("Only the events of this account or pair."),
  limit: z.int().min(1).max(100).default(20),
});

const triedSchema = z.object({
  event_id: z.string(),
  event: z.string(),
  occurred_at: z.iso.datetime(),
  pair: subjectShape.pair,
  holds: z.boolean(),
});

export const conditionTrialSchema = z
  .object({
    items: z.array(triedSchema).describe("Newest first."),
    types: z.array(outlookSchema).describe("For each known type among `events`."),
  })
  .meta({ id: "ConditionTrial" });
export type ConditionTrial = z.output<typeof conditionTrialSchema>;

/** Which of the latest stored events would meet a condition. */
export async function tryCondition(
  ctx: Context,
  draft: z.output<typeof conditionDraftSchema>,
): Promise<ConditionTrial> {
  const { when, events = ["*"], events_excluded = [], scope = "global", limit } = draft;
  const problem = conditionProblem(when);
  if (problem) throw invalid([{ path: "when", message: problem }]);

  const configuration = await currentConfiguration(ctx);
  const types = [...knownTypes(configuration)].filter((type) =>
    wants({ events, events_excluded }, type, isOfSource(configuration, type)),
  );
  const { pair, account } = subjectAt(scope);
  // The latest of each type first, so that a rare type is found through its index.
  const latest = await ctx.db.sql<{ event_id: string; pair_uid: string | null }>(
    `select event_id, pair_uid from unnest($1::text[]) as wanted (type), lateral (
       select seq, event_id, pair_uid from events
       where events.type = wanted.type collate "C" and ($2::text is null or pair_uid = $2)
         and ($4::text is null or (account_provider = $3 and account_email = $4))
       order by seq desc limit $5) as found
     order by seq desc limit $5`,
    [types, pair, account?.provider, account?.email, limit],
  );

  const items: ConditionTrial["items"] = [];
  // One at a time, because each can be megabytes.
  for (const { event_id, pair_uid: uid } of latest) {
    const event = await readStoredEvent(ctx, event_id);
    if (!event) continue;
    items.push({
      event_id,
      event: event.type,
      occurred_at: event.occurred_at,
      pair: uid === null ? null : { uid, label: configuration.pairs.get(uid)?.label || null },
      holds: conditionHolds(draft, event),
    });
  }
  return { items, types: types.map((type) => outlookOf(draft, type)) };
}
