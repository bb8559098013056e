import { randomUUID } from "node:crypto";
import { VERSION } from "@/lib/base/version";
import type { Subject } from "./scope";
import type { Wording } from "./wording";

/** An event as it is stored and rendered. `source`, `scope` and `data` are JSON text, `{}` when absent. */
export interface StoredEvent extends Wording {
  event_id: string;
  type: string;
  /** UTC with milliseconds. */
  occurred_at: string;
  correlation_id: string | null;
  source: string;
  /** Without empty members. */
  scope: string;
  /** Exactly as it came in: parsing it and writing it again would damage large numbers and the order of keys. */
  data: string;
}

/** What one event says about the world. */
export interface Sighting {
  type: string;
  subject: Subject;
  pair_label?: string;
  local_path?: string;
  remote_folder_id?: string;
}

/** An event that has been understood, and is not yet stored. */
export interface IncomingEvent extends StoredEvent, Sighting {
  /** For Tierhook's own events: the key of the target they are about, which never gets them. */
  about?: string;
  /** The source that it came through, as that was configured when it let the event in. */
  via?: { name: string };
  /** The id that it came with. Storing it may give it another `event_id`. */
  given_id?: string;
}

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
