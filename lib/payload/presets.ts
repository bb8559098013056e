import { FORMAT_NAMES, FORMATS } from "./formats";
import type { Preset } from "./formats/format";

/** The form offers the services first, then receivers that share a format, then writing a body yourself. */
const rank = ({ receiver, template }: Preset): number => (template ? 2 : receiver ? 1 : 0);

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
