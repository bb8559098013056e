// What goes into rendering, and what comes out.
import type { LabelledEvent } from "./messages/message";

/** One event to send, already without whatever the target may not see. */
export interface Item {
  event: LabelledEvent;
  delivery: { target: string; target_key: string; attempt: number; sent_at: string };
}

export interface RenderedRequest {
  url: string;
  /** In place of the target's. */
  method?: "GET";
  contentType: string;
  body: string;
  /** The target's `headers` with their Liquid filled in, if they have any. */
  headers?: Record<string, string>;
  /** What a mail has besides `body`, which is its plain part. `id` is the left half of its Message-ID. */
  mail?: { id: string; subject: string; html: string; urgent: boolean };
  /** For the delivery's history. */
  note?: string;
}

export type RenderErrorCode = "template_failed" | "template_limit" | "template_not_json" | "format_url";

/** The request could not be made. `code` is safe to store; the message may quote the event, and is for previews. */
export class RenderError extends Error {
  override readonly name = "RenderError";

  constructor(
    readonly code: RenderErrorCode,
    message: string,
  ) {
    super(message);
  }
}
