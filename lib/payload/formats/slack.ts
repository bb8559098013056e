import { cut } from "../cut";
import { addressesIn, aroundAddresses, encodeMarks, withoutMarkdown } from "../links";
import { jsonRequest, service } from "./format";

const MOST_IN_HEADER = 150;
const MOST_CHARACTERS = 3000;
const MOST_ADDRESSES = 5;

export const slack = service({
  label: "Slack",
  description: "A message in a channel.",
  url_example: "https://hooks.slack.com/services/…",
  url_hint:
    "The URL under Incoming Webhooks in your Slack app's settings. Those of Mattermost and Rocket.Chat work too.",
  // All after the path's first segment, or a path that has only one. Mattermost and Rocket.Chat have a long key under /hooks/.
  secret: {
    part: /(?<=^\w+:\/\/[^/?#]+\/[^/?#]+\/)[^?#{]+|(?<=^\w+:\/\/[^/?#]+\/)[^/?#{]+(?=\/?(?:[?#]|$))/g,
    knownBy: /^https:\/\/hooks\.slack(-gov)?\.com\/|\/hooks\/([a-z\d]{26}|\w{17,24}\/\w{48}|\*+)$/,
  },
  limit: { most: MOST_CHARACTERS, unit: "characters" },
  pace: { perSecond: 1, burst: 4, per: ({ url }) => url },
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
  render(url, { title, body, link, acknowledge }) {
    const ending = [link && anchorOf(link), acknowledge && anchorOf(acknowledge, "Acknowledge")];
    // Slack makes no link in a block of plain text, so the text's addresses follow it.
    const quoted = [...new Set(addressesIn(`${title}\n${body}`))].filter((one) => one !== link && URL.canParse(one));
    const anchors = [...quoted.slice(0, MOST_ADDRESSES).map((address) => anchorOf(address)), ...ending].filter(fits);
    const blocks = [
      plainBlock("header", title, MOST_IN_HEADER),
      plainBlock("section", body, MOST_CHARACTERS),
      ...anchors.map((text) => ({ type: "section", text: { type: "mrkdwn", text, verbatim: true } })),
    ];
    // Slack shows `text` in a notification. Mattermost and Rocket.Chat show nothing else, and always as Markdown.
    const lastLines = ["", ...ending.filter(fits)].join("\n");
    const text = cut(`${title}\n${body}`, MOST_CHARACTERS - lastLines.length, { escape: asMarkdown }) + lastLines;
    return jsonRequest(url, { text, mrkdwn: false, blocks, ...(anchors.length > 0 && { unfurl_links: false }) });
  },
});

const withEntities = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const asMarkdown = (text: string): string => aroundAddresses(withoutMarkdown(text), withEntities);
const fits = (anchor?: string): boolean => Boolean(anchor && anchor.length <= MOST_CHARACTERS);

function plainBlock(type: string, text: string, most: number): object {
  return { type, text: { type: "plain_text", text: cut(text, most, { escape: withEntities }), emoji: false } };
}

/** All three take this form. Without a label it shows the host, so that a reader sees where a sender's link leads. */
function anchorOf(link: string, label = `Open ${new URL(link).host}`): string {
  return `<${encodeMarks(link, /[|()@]/g)}|${cut(label, 100, { escape: asMarkdown })}>`;
}
