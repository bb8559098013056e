import { cut } from "../cut";
import { type Format, jsonRequest } from "./format";
import { inert } from "./inert";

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
  // All after the path's first segment, or a path that has only one. Mattermost and Rocket.Chat have a long key under /hooks/.
  secret: {
    part: /(?<=^\w+:\/\/[^/?#]+\/[^/?#]+\/)[^?#{]+|(?<=^\w+:\/\/[^/?#]+\/)[^/?#{]+(?=\/?(?:[?#]|$))/g,
    knownBy: /^https:\/\/hooks\.slack(-gov)?\.com\/|\/hooks\/([a-z\d]{26}|\w{17,24}\/\w{48}|\*+)$/,
  },
  limit: { most: MOST_CHARACTERS, unit: "characters" },
  pace: { perSecond: 1, burst: 4 },
  failures: {
    webhook_unknown: {
      is: ({ text }) => /^(invalid_token|no_(service|service_id|active_hooks|team)|team_disabled)$/.test(text),
      cause: "Slack does not know this webhook.",
      next_step: "It was removed or switched off, or the URL is incomplete. Copy a current one from your Slack app.",
    },
    channel_gone: {
      is: ({ text }) => /^channel_(not_found|is_archived)$/.test(text),
      cause: "The Slack channel was archived or deleted.",
      next_step: "Bring it back, or make a webhook for another channel.",
    },
    forbidden: {
      is: ({ text }) => /^(action_prohibited|posting_to_general_channel_denied)$/.test(text),
      cause: "Slack does not let this webhook post in its channel.",
      next_step: "Ask the workspace's admin, or make a webhook for another channel.",
    },
  },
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

/** All three take this form. It shows the host, so that a reader sees where a producer's link leads. */
function anchorOf(link: string): string {
  const address = link.replace(/[|()]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  return `<${address}|Open ${fit(inert(new URL(link).host), 100)}>`;
}
