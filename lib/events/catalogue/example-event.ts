import type { StoredEvent } from "../event";
import type { CatalogueEntry } from "./catalogue";

/** A type's example, as if it had come in. */
export function exampleEvent({ type, example, example_scope, own }: CatalogueEntry): StoredEvent {
  return {
    event_id: "9f2b0c14-7e83-4a51-b6d2-5d1c0a7e3b90",
    type,
    occurred_at: "2026-08-20T12:34:56.789Z",
    correlation_id: null,
    source: JSON.stringify(own ? { app: "tierhook" } : { app: "cloud-drive-sync", version: "2.4.5" }),
    scope: JSON.stringify(example_scope),
    data: JSON.stringify(example),
  };
}
