import { randomUUID } from "node:crypto";
import { VERSION } from "@/lib/base/version";
import type { IncomingEvent } from "./event";

export const OWN_SOURCE: string = JSON.stringify({ app: "tierhook", version: VERSION });

/** An event of Tierhook's own, about a subject such as the disk, or the target with the key `about`. */
export function ownEvent(type: string, about: string, data: object, now: Date): IncomingEvent {
  return {
    event_id: randomUUID(),
    type,
    occurred_at: now.toISOString(),
    correlation_id: null,
    source: OWN_SOURCE,
    scope: "{}",
    data: JSON.stringify(data),
    subject: { pair: null, account: null },
    about,
  };
}
