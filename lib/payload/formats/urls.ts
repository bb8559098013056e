// These edit the URL as text: a URL parser would rewrite the parts that have to be sent as they were typed.

function split(url: string): { base: string; query: string } {
  const [, base = "", query = ""] = /^([^?#]*)(\?[^#]*)?/.exec(url) ?? [];
  return { base: base.replace(/\/$/, ""), query };
}

/** The server's root and the topic, from a topic's URL. The server may be under a path. */
export function ntfyAddress(url: string): { root: string; topic: string } | undefined {
  const { base, query } = split(url);
  const [, server, topic] = /^([^/]*\/\/.+)\/([\w-]{1,64})$/.exec(base) ?? [];
  return topic ? { root: `${server}/${query}`, topic } : undefined;
}

export const NTFY_URL_HELP =
  "For ntfy, use the topic's URL, such as https://ntfy.sh/my-topic. A topic has up to 64 letters, digits, - and _.";

export function gotifyUrl(url: string): string {
  const { base, query } = split(url);
  return (/\/\/.+\/message$/.test(base) ? base : `${base}/message`) + query;
}

/** Without `wait`, Discord answers 204 even for a message that it goes on to drop. */
export function discordUrl(url: string): string {
  const { base, query } = split(url);
  const others = query
    .slice(1)
    .split("&")
    .filter((parameter) => parameter && !/^wait(=|$)/.test(parameter));
  return `${base}?${[...others, "wait=true"].join("&")}`;
}
