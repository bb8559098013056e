import type { FormatName } from "./formats";

/** The fields of a target that decide what it is sent. lib/config/fields.ts declares them. */
export interface PayloadTarget {
  name: string;
  target_key: string;
  url: string;
  method?: string;
  when?: string;
  when_events?: string[];
  format: FormatName;
  template?: string;
  content_type?: string;
  batch?: object;
  headers: Record<string, string>;
  include_paths: boolean;
  max_files_per_event: number;
  payload_form: "standard" | "minimal";
  time_zone?: string;
}

/** Those that a preview needs. It can do without the URL. */
export const PAYLOAD_FIELDS = [
  ...(["name", "when", "when_events", "format", "template", "content_type", "batch", "min_level"] as const),
  ...(["include_paths", "max_files_per_event", "payload_form", "schema_version", "time_zone"] as const),
];
