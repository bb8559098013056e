import { type Scheme, schemeOf } from "@/lib/base/url";
import { http } from "./http";
import { mqtt } from "./mqtt";
import { smtp } from "./smtp";
import type { Transport } from "./transport";

export const TRANSPORTS: Record<Scheme, Transport> = { http, https: http, smtp, smtps: smtp, mqtt, mqtts: mqtt };

/** A URL with no known scheme is refused when it is parsed. Its target's other fields are judged as for HTTP. */
export function transportOf({ url }: { url: string }): Transport {
  return TRANSPORTS[schemeOf(url) ?? "http"];
}
