// What a target that is still being typed would do with an event. Nothing is stored or sent.
import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { withIsoTimes } from "@/lib/base/db/sql";
import { invalid, notFound } from "@/lib/base/errors";
import { filterText } from "@/lib/base/paging";
import { configuredLabel, isOfSource, knownTypes } from "@/lib/config/configuration";
import { inheritedShape, standaloneTarget, targetSchema } from "@/lib/config/fields";
import { isForPerson } from "@/lib/config/person";
import { catalogueEntry, exampleEvent } from "@/lib/events/catalogue/catalogue";
import type { StoredEvent } from "@/lib/events/event";
import { belowLevel, levelOf } from "@/lib/events/level";
import { wants } from "@/lib/events/patterns";
import { scopeSchema, subjectShape } from "@/lib/events/schemas";
import { subjectAt } from "@/lib/events/scope";
import { EVENT_LEVELS } from "@/lib/events/wording";
import { conditionProblem, payloadProblems } from "@/lib/payload/check-target";
import { conditionHolds, outlookOf, outlookSchema } from "@/lib/payload/condition";
import { DEFAULT_FORMAT, FORMATS } from "@/lib/payload/formats";
import { type LabelledEvent, messageFor } from "@/lib/payload/messages/message";
import { pathKeyOf, RenderError, renderRequest } from "@/lib/payload/render";
import { shapeEvent } from "@/lib/payload/shape";
import { PAYLOAD_FIELDS } from "@/lib/payload/target";
import { maskUrl } from "@/lib/payload/url-secrets";
import { currentConfiguration } from "@/lib/routing/current";

const PICKED = ["url", "url_env", ...PAYLOAD_FIELDS] as const;

const draftSchema = targetSchema
  .pick(Object.fromEntries(PICKED.map((name) => [name, true])) as Record<(typeof PICKED)[number], true>)
  .partial()
  .strip()
  .describe("The fields that shape a request, inherited ones included. All are optional, and others are ignored.");

export const requestDraftSchema = z.strictObject({
  target: draftSchema,
  event: filterText.default("deletion.blocked").describe("The type whose example to use."),
  event_id: filterText.optional().describe("A stored event, in place of the example."),
});

export const requestPreviewSchema = z
  .object({
    url: z.string().describe("Where the POST would go. An example while the draft has no URL, or has `url_env`."),
    content_type: z.string(),
    body: z.string(),
    note: z.string().nullable(),
    message: z
      .object({ title: z.string(), body: z.string(), level: z.enum(EVENT_LEVELS), link: z.string().optional() })
      .nullable()
      .describe("For a format for people: what a person would read, as plain text."),
    holds: z.boolean().describe("Whether the event meets the draft's `when`."),
    level: z.enum(EVENT_LEVELS),
    below_level: z.string().nullable().describe("Why the draft's `min_level` passes the event over, if it does."),
  })
  .meta({ id: "RequestPreview" });
export type RequestPreview = z.output<typeof requestPreviewSchema>;

/** Renders one event for a draft. */
export async function previewDraft(ctx: Context, draft: z.output<typeof requestDraftSchema>): Promise<RequestPreview> {
  const { name = "my-target", format = DEFAULT_FORMAT } = draft.target;
  // What a variable holds is never shown.
  const url = (!draft.target.url_env && draft.target.url) || FORMATS[format].presets[0].url_example;
  const target = standaloneTarget({ ...draft.target, name, url, events: ["*"] });
  const problems = payloadProblems(target);
  if (problems.length > 0) throw invalid(problems.map(({ path, message }) => ({ path: `target.${path}`, message })));

  const event = draft.event_id ? await readStoredEvent(ctx, draft.event_id) : exampleOf(draft.event);
  if (!event) throw notFound(`event ${draft.event_id}`);
  const publicUrl = ctx.settings.TIERHOOK_PUBLIC_URL;
  const options = { schemaVersion: target.schema_version, now: Date.now(), pathKey: pathKeyOf(ctx.keyring), publicUrl };
  // Some services take the URL's secrets in the body.
  const masked = { ...target, url: maskUrl(url, format) };
  try {
    const request = renderRequest([{ event, attempt: 1, pairLabel: event.pairLabel }], masked, options);
    return {
      url: request.url,
      content_type: request.contentType,
      body: request.body,
      note: request.note ?? null,
      message:
        FORMATS[format].sends === "message"
          ? messageFor(shapeEvent({ ...event, publicUrl }, target, options.pathKey))
          : null,
      holds: conditionHolds(target, event),
      level: levelOf(event),
      below_level: belowLevel(target.min_level, event, isForPerson(target)) ?? null,
    };
  } catch (error) {
    throw error instanceof RenderError ? invalid([{ path: "target.template", message: error.message }]) : error;
  }
}

/** A type outside the catalogue borrows the test event's example. */
function exampleOf(type: string): LabelledEvent | undefined {
  const entry = catalogueEntry(type) ?? catalogueEntry("webhook.test");
  return entry && exampleEvent({ ...entry, type });
}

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
    `select event_id, pair_uid from unnest(:types::text[]) as wanted (type), lateral (
       select seq, event_id, pair_uid from events
       where events.type = wanted.type collate "C" and (:pair::text is null or pair_uid = :pair)
         and (:email::text is null or (account_provider = :provider and account_email = :email))
       order by seq desc limit :limit) as found
     order by seq desc limit :limit`,
    { types, pair, provider: account?.provider, email: account?.email, limit },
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

export async function readStoredEvent(ctx: Context, eventId: string): Promise<LabelledEvent | undefined> {
  const [row] = await withIsoTimes(ctx.db.sql)<StoredEvent & { pair_uid: string | null }>(
    `select event_id, type, occurred_at, correlation_id, source, scope, data, title, message, level, link, pair_uid
     from events where event_id = :id`,
    { id: eventId },
  );
  return row && { ...row, pairLabel: configuredLabel(await currentConfiguration(ctx), row.pair_uid) };
}
