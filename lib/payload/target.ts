/** The fields of a target that decide what it is sent. lib/config/fields.ts declares them. */
export interface PayloadTarget {
  name: string;
  target_key: string;
  url: string;
  when?: string;
  when_events?: string[];
  format: "envelope" | "ntfy" | "gotify" | "slack" | "discord" | "template";
  template?: string;
  content_type?: string;
  include_paths: boolean;
  max_files_per_event: number;
  payload_form: "standard" | "minimal";
  batch?: object;
}
