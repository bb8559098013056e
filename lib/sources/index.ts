import type { SourceKind } from "./kind";
import { alertmanager } from "./kinds/alertmanager";
import { arr } from "./kinds/arr";
import { cloudevents } from "./kinds/cloudevents";
import { discord } from "./kinds/discord";
import { generic } from "./kinds/generic";
import { github } from "./kinds/github";
import { gitlab } from "./kinds/gitlab";
import { gotify } from "./kinds/gotify";
import { mail } from "./kinds/mail";
import { ntfy } from "./kinds/ntfy";
import { ping } from "./kinds/ping";
import { slack } from "./kinds/slack";
import { standard } from "./kinds/standard";
import { stripe } from "./kinds/stripe";
import { uptimeKuma } from "./kinds/uptime-kuma";

const LIST = {
  generic,
  github,
  gitlab,
  alertmanager,
  uptime_kuma: uptimeKuma,
  arr,
  slack,
  discord,
  ntfy,
  gotify,
  mail,
  standard,
  stripe,
  cloudevents,
  ping,
};

export type KindName = keyof typeof LIST;

/** Every kind of source. REST, OpenAPI, the page and the manual's table follow from this. */
export const KINDS: Record<KindName, SourceKind> = LIST;
export const KIND_NAMES = Object.keys(LIST) as [KindName, ...KindName[]];
