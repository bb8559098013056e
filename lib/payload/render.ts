import { hash } from "node:crypto";
import type { Keyring } from "@/lib/base/keyring";
import type { StoredEvent } from "@/lib/events/event";
import { isOversized } from "./body-size";
import { fillHeaders, fillUrl } from "./fill-target";
import { FORMATS } from "./formats";
import type { Content, RenderedRequest } from "./formats/format";
import { renderTemplate } from "./liquid/template";
import { messageFor } from "./messages/message";
import { shapeEvent, withFileLimit } from "./shape";
import type { PayloadTarget } from "./target";

export { RenderError } from "./render-error";
export type { RenderedRequest };

export interface RenderItem {
  event: StoredEvent;
  attempt: number;
  delivery?: { slot: number; replays: number };
  /** The label that the event's pair has in the configuration. */
  pairLabel?: string;
}

export interface RenderOptions {
  schemaVersion: number;
  /** Epoch milliseconds. */
  now: number;
  pathKey: Buffer;
  /** `TIERHOOK_PUBLIC_URL`, for events that have a page there. */
  publicUrl?: string;
}

const LISTS_LEFT_OUT = "The body was over 1 MiB, so the file lists were left out.";

export function pathKeyOf(keyring: Keyring): Buffer {
  return keyring.derive("path hashes");
}

/** The request for one event, or with `target.batch` for any number. Throws `RenderError`. */
export function renderRequest(items: RenderItem[], target: PayloadTarget, options: RenderOptions): RenderedRequest {
  const { name, target_key } = target;
  const sent_at = isoTime(options.now);
  const shaped = items.map(({ event, attempt, pairLabel }) => ({
    // A spread that adds members gives each object a shape of its own, which slows a drain by a tenth.
    event: shapeEvent(Object.assign({}, event, { pairLabel, publicUrl: options.publicUrl }), target, options.pathKey),
    delivery: { target: name, target_key, attempt, sent_at },
  })) as Content["items"];
  const url = fillUrl(target.url, shaped[0]);
  const request = FORMATS[target.format].render(url === target.url ? target : { ...target, url }, {
    items: shaped,
    schemaVersion: options.schemaVersion,
    message: () => messageFor(shaped[0].event),
    sendId: () => sendIdOf(target_key, items[0]?.delivery, shaped[0].event),
    withinSize: (write) => withinSize(shaped, write),
    liquid: renderTemplate,
  });
  const headers = fillHeaders(target.headers, shaped[0]);
  return headers ? { ...request, headers } : request;
}

/** The words are part of it, so that a service never drops other words as a repeat. */
function sendIdOf(target_key: string, delivery: RenderItem["delivery"], event: StoredEvent): string {
  const { slot = 0, replays = 0 } = delivery ?? {};
  return hash("sha256", JSON.stringify([target_key, event.event_id, slot, replays, messageFor(event)])).slice(0, 32);
}

function withinSize(
  items: Content["items"],
  write: (items: Content["items"]) => string,
): { text: string; note?: string } {
  const text = write(items);
  if (!isOversized(text)) return { text };
  const shorter = write(items.map((item) => ({ ...item, event: withFileLimit(item.event, 0) })) as Content["items"]);
  return shorter === text ? { text } : { text: shorter, note: LISTS_LEFT_OUT };
}

let lastTime = { now: 0, text: new Date(0).toISOString() };

/** In a drain, a dozen requests are rendered in each millisecond. */
function isoTime(now: number): string {
  if (now !== lastTime.now) lastTime = { now, text: new Date(now).toISOString() };
  return lastTime.text;
}
