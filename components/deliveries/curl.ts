import { shellQuote } from "@/lib/base/shell-quote";
import type { DeliveryRequest } from "@/lib/history/deliveries/schemas";

/** The request as a command for a POSIX shell. What the reader's role may not see is a placeholder. */
export function curlCommand({ method, origin, url, headers, body }: DeliveryRequest): string {
  return [
    `curl --globoff ${method === "POST" ? "" : `-X ${method} `}${shellQuote(url ?? `${origin}/<path>`)}`,
    ...Object.entries(headers).map(([name, value]) => `-H ${shellQuote(`${name}: ${value ?? "<value>"}`)}`),
    `--data-raw ${shellQuote(body ?? "<body>")}`,
  ].join(" \\\n  ");
}
