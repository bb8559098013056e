import { cut } from "../cut";
import { RenderError } from "../request";
import { jsonRequest, service } from "./format";
import { splitUrl } from "./url";

/** ntfy makes an attachment of a longer message. */
const MOST_BYTES = 4095;
/** It refuses a longer request. */
const MOST_IN_REQUEST = 2 * MOST_BYTES;
const bytesInJson = (value: unknown): number => new TextEncoder().encode(JSON.stringify(value)).length - 2;

const LEVELS = {
  urgent: { tags: ["rotating_light"], priority: 5 },
  problem: { tags: ["warning"], priority: 4 },
  good: { tags: ["white_check_mark"], priority: 3 },
  info: { tags: ["information_source"], priority: 3 },
  quiet: { tags: ["page_facing_up"], priority: 2 },
};

const URL_HELP =
  "For ntfy, use the topic's URL, such as https://ntfy.sh/my-topic. A topic has up to 64 letters, digits, - and _.";

export const ntfy = service({
  label: "ntfy",
  description: "A push notification on your phone.",
  url_example: "https://ntfy.sh/my-topic",
  url_hint: "The topic's URL. For a protected topic, add an access token as bearer authentication.",
  limit: { most: MOST_BYTES, unit: "bytes" },
  // It takes 60 at once, and bans an address that keeps going. Tests of a target need a few of those.
  pace: { perSecond: 0.2, burst: 55 },
  failures: {
    forbidden: {
      is: ({ json }) => json.code === 40101 || json.code === 40301,
      cause: "ntfy does not let this target publish to the topic.",
      next_step: "Give it an access token that may write to the topic, as bearer authentication.",
    },
    daily_quota: {
      is: ({ json }) => json.code === 42908,
      cause: "The day's quota of messages at ntfy is used up.",
      next_step: "They go when it is renewed. Send fewer events, or use a paid plan or your own server.",
    },
  },
  urlProblem: (url) => (addressOf(url) ? undefined : URL_HELP),
  render(url, { title, body, level, link, acknowledge }) {
    const address = addressOf(url);
    // An empty URL stands for a variable that is not set, which the sender reports and retries.
    if (!address && url) throw new RenderError("format_url", URL_HELP);
    const request = {
      topic: address?.topic,
      // ntfy reads the title as a mail header, and would decode =?…?= into any text at all.
      title: title.replaceAll("=?", "=\u200b?"),
      message: "",
      click: link,
      // `clear` takes the notification away once the POST has been answered.
      actions: acknowledge && [{ action: "http", label: "Acknowledge", url: acknowledge, method: "POST", clear: true }],
      ...LEVELS[level],
    };
    const room = Math.min(MOST_BYTES, MOST_IN_REQUEST - 2 - bytesInJson(request));
    return jsonRequest(address?.root ?? url, { ...request, message: cut(body, room, { measure: bytesInJson }) });
  },
});

/** The server's root and the topic, from a topic's URL. The server may be under a path. */
function addressOf(url: string): { root: string; topic: string } | undefined {
  const { base, query } = splitUrl(url);
  const [, server, topic] = /^([^/]*\/\/.+)\/([\w-]{1,64})$/.exec(base) ?? [];
  return topic ? { root: `${server}/${query}`, topic } : undefined;
}
