import { cut } from "../cut";
import { aroundAddresses, breakUp, linkLines } from "../links";
import { jsonRequest, type ServiceAnswer, secondsIn, service } from "./format";
import { splitUrl } from "./url";

const MOST_CHARACTERS = 2000;

export const discord = service({
  label: "Discord",
  description: "A message in a channel.",
  url_example: "https://discord.com/api/webhooks/…",
  url_hint: "In the channel's settings: Integrations, Webhooks, Copy Webhook URL.",
  // The webhook's id stays, and tells one from another.
  secret: { part: /(?<=\/webhooks\/[^/?#]+\/)[^/?#{]+/g, knownBy: /\/api\/(v\d+\/)?webhooks\/\d+\// },
  limit: { most: MOST_CHARACTERS, unit: "characters" },
  // A webhook takes 5 in 2 s, and a channel 30 a minute, the burst among them.
  pace: { perSecond: 0.4, burst: 5, per: ({ url }) => splitUrl(url).base },
  failures: {
    webhook_unknown: {
      is: ({ json }) => json.code === 10015 || json.code === 50027,
      cause: "Discord does not know this webhook.",
      next_step: "It was deleted, or the URL is incomplete. Copy it again from the channel's settings.",
    },
    thread_unknown: {
      is: ({ json }) => json.code === 10003,
      cause: "Discord does not know this channel or thread.",
      next_step: "Check thread_id in the target's URL.",
    },
    thread_needed: {
      is: ({ json }) => json.code === 220001,
      cause: "This Discord channel is a forum, which takes messages only in a post.",
      next_step: "Add ?thread_id= and the post's id to the target's URL.",
    },
  },
  waitAfter,
  render(url, message) {
    const heading = `**${fit(message.title, 500)}**\n`;
    const ending = linkLines(message, MOST_CHARACTERS, inBrackets);
    const text = heading + fit(message.body, MOST_CHARACTERS - heading.length - ending.length) + ending;
    return jsonRequest(withWait(url), { content: text, allowed_mentions: { parse: [] } });
  },
});

/** Discord has no plain text. A backslash disarms a markup character, and is not shown. */
const withBackslashes = (text: string): string => text.replace(/[\\*_~`|[\]<>#]/g, "\\$&");

/** Discord then reads no markup in the address, and fetches no preview. */
const inBrackets = (address: string): string => `<${address}>`;

/** What Discord knows by its shape: a mention, an emoji's name, an invitation, a list. */
const SHAPES = /@(?=everyone|here)|:(?=[\w+-]+:)|discord(?:app)?(?=\.)|^(?=-|\d+\. )/gim;

const asText = (text: string): string => aroundAddresses(breakUp(text, SHAPES), withBackslashes, inBrackets);
const fit = (text: string, most: number): string => cut(text, most, { escape: asText });

/** Without `wait`, Discord answers 204 even for a message that it goes on to drop. */
function withWait(url: string): string {
  const { base, query } = splitUrl(url);
  const others = query.split(/^\?|&/).filter((parameter) => parameter && !/^wait(=|$)/.test(parameter));
  return `${base}?${[...others, "wait=true"].join("&")}`;
}

/** A limit on the whole channel lasts longer than the webhook's own, which is what `X-RateLimit-Reset-After` tells. */
function waitAfter({ url, status, headers, text, json }: ServiceAnswer): number | undefined {
  if (status !== 429) return undefined;
  const asked = secondsIn(json.retry_after) ?? secondsIn(headers["retry-after"]) ?? 0;
  // Before version 8, and with no version, Discord counts whole milliseconds. The page of its firewall counts seconds.
  const isOld = /\/api\/(v[67]\/)?webhooks\//.test(url) && Number.isInteger(asked) && /^(\{|$)/.test(text);
  return Math.max(isOld ? asked / 1000 : asked, secondsIn(headers["x-ratelimit-reset-after"]) ?? 0) || undefined;
}
