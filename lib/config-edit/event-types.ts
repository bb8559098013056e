import { z } from "zod";
import type { Context } from "@/lib/base/context";
import { notFound, TierhookError } from "@/lib/base/errors";
import { type Page, type PageQuery, toPage } from "@/lib/base/paging";
import type { Actor } from "@/lib/base/roles";
import { line } from "@/lib/base/text";
import { type Configuration, type EventType, isKnownType, isOfSource } from "@/lib/config/configuration";
import { PATTERN_LISTS } from "@/lib/config/fields";
import { CATALOGUE, catalogueEntry } from "@/lib/events/catalogue/catalogue";
import { prefixOf } from "@/lib/events/patterns";
import { currentConfiguration } from "@/lib/routing/current";
import { changeConfiguration } from "./change";

export const newEventTypeSchema = z.strictObject({
  type: line(128).regex(/^[^\s*\p{C}]+$/u, "Write a name such as order.created, with no space or *."),
  description: line(500).default(""),
});

const document = z.record(z.string(), z.unknown());

export const eventTypeSchema = z
  .object({
    type: z.string(),
    description: z.string(),
    origin: z.enum(["catalogue", "seen", "added"]).describe("Built in, seen at ingest, or added by a user."),
    priority: z.boolean(),
    high_volume: z.boolean(),
    own: z.boolean().describe("Made by Tierhook. `*` does not cover it."),
    source: z.string().nullable().describe("The source that it belongs to. Only a pattern with that name covers it."),
    schema: document.describe("The JSON Schema of its `data`."),
    example: document,
    example_scope: document,
  })
  .meta({ id: "EventType" });
export type EventTypeView = z.output<typeof eventTypeSchema>;

/** The catalogue, then the other types by name. */
export async function listEventTypes(ctx: Context, { limit, cursor }: PageQuery): Promise<Page<EventTypeView>> {
  const configuration = await currentConfiguration(ctx);
  const all = [
    ...CATALOGUE.map(
      (entry): EventTypeView => ({ ...entry, schema: { ...entry.schema }, origin: "catalogue", source: null }),
    ),
    ...[...configuration.eventTypes.values()].map((type) => viewOf(configuration, type)),
  ];
  return toPage(all.slice(all.findIndex(({ type }) => type === cursor) + 1), limit, ({ type }) => type);
}

/** Lets targets name a type before its first event. One that ingest has seen is adopted. */
export async function addEventType(
  ctx: Context,
  actor: Actor,
  { type, description }: z.output<typeof newEventTypeSchema>,
): Promise<EventTypeView> {
  const added = { type, description, discovered: false };
  const { after } = await changeConfiguration(ctx, actor, {
    action: "event_type.add",
    subject: type,
    plan(configuration) {
      if (isKnownType(configuration, type) && !configuration.eventTypes.get(type)?.discovered) {
        throw new TierhookError("already_exists", `The event type ${type} exists already.`);
      }
      return { after: { ...configuration, eventTypes: new Map(configuration.eventTypes).set(type, added) } };
    },
  });
  return viewOf(after, added);
}

/** Its events and deliveries stay, and the next event of this type brings it back. */
export async function removeEventType(ctx: Context, actor: Actor, type: string): Promise<void> {
  await changeConfiguration(ctx, actor, {
    action: "event_type.remove",
    subject: type,
    plan(configuration) {
      if (catalogueEntry(type)) throw new TierhookError("conflict", `${type} is built in, and cannot be removed.`);
      const eventTypes = new Map(configuration.eventTypes);
      if (!eventTypes.delete(type)) throw notFound(`event type ${type}`);
      refuseIfNamed(configuration, type);
      return { after: { ...configuration, eventTypes } };
    },
  });
}

function refuseIfNamed({ blocks }: Configuration, type: string): void {
  for (const [scope, { targets = [] }] of blocks) {
    const name = targets.find((target) => PATTERN_LISTS.some((list) => target[list]?.includes(type)))?.name;
    if (!name) continue;
    throw new TierhookError("conflict", `The target "${name}" at ${scope} names ${type}. Take it out there first.`);
  }
}

function viewOf(configuration: Configuration, { type, description, discovered }: EventType): EventTypeView {
  const ordinary = { priority: false, high_volume: false, own: false };
  const shapeless = { schema: { type: "object" }, example: {}, example_scope: {} };
  const source = isOfSource(configuration, type) ? prefixOf(type) : null;
  return { type, description, source, origin: discovered ? "seen" : "added", ...ordinary, ...shapeless };
}
