import type { PayloadTarget } from "../target";

/** The requests a second that the service behind a format allows, where it has a fixed rate. */
export function formatRateLimit(format: PayloadTarget["format"]): number | undefined {
  return format === "slack" ? 1 : undefined;
}
