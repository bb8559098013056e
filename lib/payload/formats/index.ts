import type { Format } from "./format";
import * as list from "./list";

export type FormatName = keyof typeof list;
export const FORMATS: Record<FormatName, Format> = { ...list };
export const DEFAULT_FORMAT: FormatName = "envelope";

const rank = (name: FormatName): number => ["events", "message", "template"].indexOf(FORMATS[name].sends);

/** In the order of the form and the manual. */
export const FORMAT_NAMES = (Object.keys(FORMATS) as FormatName[]).sort().sort((one, other) => rank(one) - rank(other));
