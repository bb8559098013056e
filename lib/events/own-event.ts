import { randomUUID } from "node:crypto";
import { VERSION } from "@/lib/base/version";
import type { IncomingEvent } from "./event";

const TIERHOOK = { app: "tierhook", version: VERSION };
export const OWN_SOURCE: string = JSON.stringify(TIERHOOK);

/**
 * An event of Tierhook's own, about a subject such as the disk, or the target with the key `about`. `alert` is the same
 * for a trouble and its end, and keeps them apart from other news.
 */
export function ownEvent(type: string, about: string, data: object, now: Date, alert = about): IncomingEvent {
  return {
    event_id: randomUUID(),
    type,
    occurred_at: now.toISOString(),
    correlation_id: null,
    source: JSON.stringify({ ...TIERHOOK, alert }),
    scope: "{}",
    data: JSON.stringify(data),
    subject: { pair: null, account: null },
    about,
  };
}
