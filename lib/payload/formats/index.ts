import { apprise } from "./apprise";
import { discord } from "./discord";
import { email } from "./email";
import { envelope } from "./envelope";
import type { Format, Preset } from "./format";
import { gotify } from "./gotify";
import { matrix } from "./matrix";
import { ntfy } from "./ntfy";
import { pushover } from "./pushover";
import { slack } from "./slack";
import { telegram } from "./telegram";
import { template } from "./template";

/** Every format, by the name that a target gives it, in the order of the form and the manual. */
const BY_NAME = { envelope, apprise, discord, email, gotify, matrix, ntfy, pushover, slack, telegram, template };

export type FormatName = keyof typeof BY_NAME;
export const FORMATS: Record<FormatName, Format> = BY_NAME;
export const FORMAT_NAMES = Object.keys(FORMATS) as FormatName[];
export const DEFAULT_FORMAT: FormatName = "envelope";

/** The form offers the services first, then receivers that share a format, then writing a body yourself. */
function rank(preset: Preset): number {
  if (preset.template) return 2;
  return preset.receiver ? 1 : 0;
}

export const PRESETS = FORMAT_NAMES.flatMap((format) =>
  FORMATS[format].presets.map((preset) => ({ ...preset, format })),
).sort((one, other) => rank(one) - rank(other));

/** The preset whose receiver has URLs like this one. */
export function presetAt(url: string): Preset | undefined {
  return PRESETS.find(({ receiver }) => receiver?.url.test(url));
}

/** Why a 2xx from this URL proves less than it seems to, if it does. */
export function doubtAbout(url: string): string | undefined {
  return presetAt(url)?.receiver?.doubt;
}
