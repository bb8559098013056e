import { cut } from "../cut";
import { type Format, jsonRequest } from "./format";

const MOST_IN_HEADER = 150;
const MOST_CHARACTERS = 3000;

export const slack: Format = {
  label: "Slack",
  sends: "message",
  presets: [
    {
      label: "Slack",
      description: "A message in a channel.",
      url_example: "https://hooks.slack.com/services/…",
      url_hint:
        "The URL under Incoming Webhooks in your Slack app's settings. Those of Mattermost and Rocket.Chat work too.",
    },
  ],
  limit: { most: MOST_CHARACTERS, unit: "characters" },
  pace: { perSecond: 1 },
  render({ url }, content) {
    const { title, body, link } = content.message();
    const blocks = [plainBlock("header", fit(title, MOST_IN_HEADER)), plainBlock("section", fit(body))];
    const anchor = link && anchorOf(link);
    if (anchor) blocks.push({ type: "section", text: { type: "mrkdwn", text: anchor, verbatim: true } });
    // Slack shows `text` in a notification. Mattermost and Rocket.Chat show nothing else, and always as Markdown.
    const text = fit(inert(`${title}\n${body}`)) + (anchor ? `\n${anchor}` : "");
    return jsonRequest(url, { text, mrkdwn: false, blocks, ...(link && { unfurl_links: false }) });
  },
};

const withEntities = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const fit = (text: string, most = MOST_CHARACTERS): string => cut(text, most, { escape: withEntities });
const plainBlock = (type: string, text: string): object => ({ type, text: { type: "plain_text", text, emoji: false } });

const LOOK_ALIKES: Record<string, string> = { "*": "∗", _: "ˍ", "~": "∼", "`": "ˋ" };

/**
 * The three services share no way to escape. So what marks text up gives way to a look-alike (but for an underscore
 * inside a word, which marks nothing), and a zero-width space breaks up mentions, links, emoji, lists and tables.
 */
const inert = (text: string): string =>
  text
    .replace(/[*~`]|(?<![a-z\d])_|_(?![a-z\d])/gi, (mark) => LOOK_ALIKES[mark] as string)
    .replace(/[@#\\]|\](?=[([:])|\|(?=\|)|:(?=[\w+-]+:)|^(?=[-+=|:]|\d+[.)] )/gm, "$&\u200b");

/** All three take this form. It shows the host, so that a reader sees where a producer's link leads. */
function anchorOf(link: string): string {
  const address = link.replace(/[|()]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  return `<${address}|Open ${fit(inert(new URL(link).host), 100)}>`;
}
