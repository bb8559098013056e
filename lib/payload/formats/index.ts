import { discord } from "./discord";
import { envelope } from "./envelope";
import { gotify } from "./gotify";
import { ntfy } from "./ntfy";
import { slack } from "./slack";
import { template } from "./template";

/** Every format, by the name that a target gives it, in the order of the form and the manual. */
export const FORMATS = { envelope, ntfy, gotify, slack, discord, template };

export type FormatName = keyof typeof FORMATS;
export const FORMAT_NAMES = Object.keys(FORMATS) as FormatName[];
export const DEFAULT_FORMAT: FormatName = "envelope";
