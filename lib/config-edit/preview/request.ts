import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { invalid, notFound } from "@/lib/base/errors";
import { filterText } from "@/lib/base/paging";
import { standaloneTarget, targetSchema } from "@/lib/config/fields";
import { isForPerson } from "@/lib/config/holding";
import { catalogueEntry } from "@/lib/events/catalogue/catalogue";
import { exampleEvent } from "@/lib/events/catalogue/example-event";
import { belowLevel, levelOf } from "@/lib/events/level";
import { EVENT_LEVELS } from "@/lib/events/wording";
import { payloadProblems } from "@/lib/payload/check-target";
import { conditionHolds } from "@/lib/payload/condition";
import { DEFAULT_FORMAT, FORMATS } from "@/lib/payload/formats";
import { type LabelledEvent, messageFor } from "@/lib/payload/messages/message";
import { pathKeyOf, RenderError, renderRequest } from "@/lib/payload/render";
import { shapeEvent } from "@/lib/payload/shape";
import { PAYLOAD_FIELDS } from "@/lib/payload/target";
import { maskUrl } from "@/lib/payload/url-secrets";
import { readStoredEvent } from "./stored-event";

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

/** Renders one event for a target that is still being typed. Nothing is stored or sent. */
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
