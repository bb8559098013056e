import { cut } from "../cut";
import type { Message } from "../messages/message";
import type { MessageLevel } from "../messages/writer";
import { RenderError } from "../render-error";
import { discordUrl, gotifyUrl, NTFY_URL_HELP, ntfyAddress } from "./urls";

type Service = (message: Message, url: string) => { url: string; body: object };

const NTFY_LEVELS: Record<MessageLevel, { priority: number; tags: string[] }> = {
  urgent: { priority: 5, tags: ["rotating_light"] },
  problem: { priority: 4, tags: ["warning"] },
  good: { priority: 3, tags: ["white_check_mark"] },
  info: { priority: 3, tags: ["information_source"] },
  quiet: { priority: 2, tags: ["page_facing_up"] },
};

/** Gotify's Android app makes a sound from 4, and pops up from 8. */
const GOTIFY_PRIORITIES: Record<MessageLevel, number> = { urgent: 10, problem: 8, good: 5, info: 5, quiet: 2 };

const ntfy: Service = ({ title, body, level }, url) => {
  const address = ntfyAddress(url);
  if (!address) throw new RenderError("format_url", NTFY_URL_HELP);
  // ntfy makes an attachment of a message that reaches 4,096 bytes, and refuses JSON of twice that.
  // Counting the bytes as JSON keeps within both.
  const message = cut(body, 4095, { measure: (text) => Buffer.byteLength(JSON.stringify(text)) - 2 });
  const { priority, tags } = NTFY_LEVELS[level];
  // ntfy reads the title as a mail header, and would decode =?…?= into any text at all.
  const literal = title.replaceAll("=?", "=\u200b?");
  return { url: address.root, body: { topic: address.topic, title: literal, message, tags, priority } };
};

const gotify: Service = ({ title, body, level }, url) => ({
  url: gotifyUrl(url),
  body: { title, message: body, priority: GOTIFY_PRIORITIES[level] },
});

const forSlack = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const slack: Service = ({ title, body }, url) => {
  const within = (text: string, limit: number): string => cut(text, limit, { escape: forSlack });
  const plain = (text: string): object => ({ type: "plain_text", text, emoji: false });
  const blocks = [
    { type: "header", text: plain(within(title, 150)) },
    { type: "section", text: plain(within(body, 3000)) },
  ];
  // `text` is what a notification shows, and is markup unless told otherwise.
  return { url, body: { text: within(title, 3000), mrkdwn: false, blocks } };
};

/** Discord has no plain text. A backslash disarms a markup character, and is not shown. */
const forDiscord = (text: string): string => text.replace(/[\\*_~`|[\]<>#]/g, "\\$&");

/** Puts a zero-width space into what Discord knows by its shape: a mention, an emoji's name, an invitation, a list. */
const inert = (text: string): string =>
  text.replace(/@(?=everyone|here)|:(?=[\w+-]+:)|discord(?:app)?(?=\.)|^(?=-|\d+\. )/gim, "$&\u200b");

const discord: Service = ({ title, body }, url) => {
  const heading = `**${cut(inert(title), 500, { escape: forDiscord })}**\n`;
  const content = heading + cut(inert(body), 2000 - heading.length, { escape: forDiscord });
  return { url: discordUrl(url), body: { content, allowed_mentions: { parse: [] } } };
};

export const SERVICES = { ntfy, gotify, slack, discord };
