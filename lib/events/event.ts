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
