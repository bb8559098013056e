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
