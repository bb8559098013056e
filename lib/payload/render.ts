import type { Keyring } from "@/lib/base/keyring";
import type { StoredEvent } from "@/lib/events/event";
import { isOversized } from "./body-size";
import { type DeliveryFacts, envelopeV1, envelopeV2 } from "./envelope";
import { SERVICES } from "./formats/services";
import { DEFAULT_CONTENT_TYPE } from "./liquid/escaping";
import { renderTemplate } from "./liquid/template";
import { messageFor } from "./messages/message";
import { shapeEvent, withFileLimit } from "./shape";
import type { PayloadTarget } from "./target";

export { RenderError } from "./render-error";

export interface RenderItem {
  event: StoredEvent;
  attempt: number;
  /** The label that the event's pair has in the configuration. */
  pairLabel?: string;
}

export interface RenderOptions {
  schemaVersion: number;
  /** Epoch milliseconds. */
  now: number;
  pathKey: Buffer;
}

export interface RenderedRequest {
  url: string;
  contentType: string;
  body: string;
  /** For the delivery's history. */
  note?: string;
}

const LISTS_LEFT_OUT = "The body was over 1 MiB, so the file lists were left out.";

export function pathKeyOf(keyring: Keyring): Buffer {
  return keyring.derive("path hashes");
}

/** The request for one event, or with `target.batch` for any number. Throws `RenderError`. */
export function renderRequest(items: RenderItem[], target: PayloadTarget, options: RenderOptions): RenderedRequest {
  const shaped = items.map(({ event, attempt, pairLabel }) => ({
    event: shapeEvent({ ...event, pairLabel }, target, options.pathKey),
    attempt,
  }));
  const { format, url } = target;
  const first = shaped[0] as RenderItem;

  if (format === "envelope") {
    const { text, ...noted } = underCeiling(shaped, (fitted) => envelopes(fitted, target, options));
    return { url, contentType: "application/json", body: text, ...noted };
  }
  if (format === "template") {
    const { text: data, ...noted } = underCeiling([first], ([fitted]) => (fitted as RenderItem).event.data);
    const contentType = target.content_type ?? DEFAULT_CONTENT_TYPE;
    const delivery = deliveryFacts(target, first.attempt, options.now);
    const body = renderTemplate(target.template ?? "", contentType, { ...first.event, data }, delivery);
    return { url, contentType, body, ...noted };
  }
  const request = SERVICES[format](messageFor(first.event), url);
  return { url: request.url, contentType: "application/json", body: JSON.stringify(request.body) };
}

/** Writes the items, and writes them again without their file lists if that was too much. */
function underCeiling(items: RenderItem[], write: (items: RenderItem[]) => string): { text: string; note?: string } {
  const text = write(items);
  if (!isOversized(text)) return { text };
  const shorter = write(items.map(({ event, attempt }) => ({ event: withFileLimit(event, 0), attempt })));
  return shorter === text ? { text } : { text: shorter, note: LISTS_LEFT_OUT };
}

function envelopes(items: RenderItem[], target: PayloadTarget, { schemaVersion, now }: RenderOptions): string {
  const each = items.map(({ event, attempt }) =>
    schemaVersion === 2 ? envelopeV2(event) : envelopeV1(event, deliveryFacts(target, attempt, now)),
  );
  return target.batch ? `{"events":[${each.join(",")}]}` : (each[0] as string);
}

function deliveryFacts({ name, target_key }: PayloadTarget, attempt: number, now: number): DeliveryFacts {
  return { target: name, target_key, attempt, sent_at: isoTime(now) };
}

let lastTime = { now: 0, text: new Date(0).toISOString() };

/** Under load, many requests are rendered in one millisecond. */
function isoTime(now: number): string {
  if (now !== lastTime.now) lastTime = { now, text: new Date(now).toISOString() };
  return lastTime.text;
}
