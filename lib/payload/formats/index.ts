import { apprise } from "./apprise";
import { discord } from "./discord";
import { email } from "./email";
import { envelope } from "./envelope";
import type { Format } from "./format";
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
