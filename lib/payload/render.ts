import { hash } from "node:crypto";
import type { Keyring } from "@/lib/base/keyring";
import { rememberLast } from "@/lib/base/memoize";
import type { StoredEvent } from "@/lib/events/event";
import { fillHeaders, fillUrl } from "./fill-target";
import { FORMATS } from "./formats";
import { writeEnvelope } from "./formats/envelope";
import { JSON_TYPE } from "./formats/format";
import { isOversized } from "./liquid/escaping";
import { renderTemplate } from "./liquid/template";
import { messageFor } from "./messages/message";
import type { Item, RenderedRequest } from "./request";
import { shapeEvent, withFileLimit } from "./shape";
import type { PayloadTarget } from "./target";

export { RenderError, type RenderedRequest } from "./request";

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

/** In a drain, a dozen requests are rendered in each millisecond. */
const isoTime = rememberLast((now: number) => new Date(now).toISOString());

/** The request for one event, or with `target.batch` for any number. Throws `RenderError`. */
export function renderRequest(items: RenderItem[], target: PayloadTarget, options: RenderOptions): RenderedRequest {
  const { name, target_key } = target;
  const sent_at = isoTime(options.now);
  const shaped = items.map(({ event, attempt, pairLabel }) => ({
    // A spread that adds members gives each object a shape of its own, which slows a drain by a tenth.
    event: shapeEvent(Object.assign({}, event, { pairLabel, publicUrl: options.publicUrl }), target, options.pathKey),
    delivery: { target: name, target_key, attempt, sent_at },
  }));
  const request = inFormat(shaped as Items, target, options.schemaVersion, items[0]?.delivery);
  const headers = fillHeaders(target.headers, shaped[0] as Item);
  return headers ? { ...request, headers } : request;
}

type Items = [Item, ...Item[]];

function inFormat(items: Items, target: PayloadTarget, version: number, sent: RenderItem["delivery"]): RenderedRequest {
  const [{ event, delivery }] = items;
  const url = fillUrl(target.url, items[0]);
  const { sends, render } = FORMATS[target.format];
  if (render) {
    const message = messageFor(event);
    // The words are part of it, so that a service never drops other words as a repeat.
    const identity = [target.target_key, event.event_id, sent?.slot ?? 0, sent?.replays ?? 0, message];
    return render(url, message, hash("sha256", JSON.stringify(identity)).slice(0, 32));
  }
  if (sends === "template") {
    const { template = "", content_type: contentType = JSON_TYPE } = target;
    const { text: data, note } = withinSize(items, ([item]) => item.event.data);
    const body = renderTemplate(template, contentType, { event: { ...event, data }, delivery });
    return { url, contentType, body, note };
  }
  const { text, note } = withinSize(items, (all) => writeEnvelope(all, version, Boolean(target.batch)));
  return { url, contentType: JSON_TYPE, body: text, note };
}

/** The text that `write` makes of the items. If it is too large, it is made again without their file lists. */
function withinSize(items: Items, write: (items: Items) => string): { text: string; note?: string } {
  const text = write(items);
  if (!isOversized(text)) return { text };
  const shorter = write(items.map((item) => ({ ...item, event: withFileLimit(item.event, 0) })) as Items);
  return shorter === text ? { text } : { text: shorter, note: LISTS_LEFT_OUT };
}
