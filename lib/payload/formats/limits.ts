import { FORMATS, type FormatName } from ".";

export function formatRateLimit(format: FormatName): number | undefined {
  return FORMATS[format].pace?.perSecond;
}
