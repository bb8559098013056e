import type { DeliveryRequest } from "@/lib/deliveries/schemas";

function quote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** The request as a command for a POSIX shell. What the reader's role may not see is a placeholder. */
export function curlCommand({ origin, url, headers, body }: DeliveryRequest): string {
  return [
    `curl --globoff ${quote(url ?? `${origin}/<path>`)}`,
    ...Object.entries(headers).map(([name, value]) => `-H ${quote(`${name}: ${value ?? "<value>"}`)}`),
    `--data-raw ${quote(body ?? "<body>")}`,
  ].join(" \\\n  ");
}
