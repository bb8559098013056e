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
      url_hint: "The URL under Incoming Webhooks in your Slack app's settings.",
    },
  ],
  limit: { most: MOST_CHARACTERS, unit: "characters" },
  pace: { perSecond: 1 },
  render({ url }, content) {
    const { title, body } = content.message();
    const blocks = [plainBlock("header", fit(title, MOST_IN_HEADER)), plainBlock("section", fit(body))];
    // `text` is what a notification shows, and is markup unless told otherwise.
    return jsonRequest(url, { text: fit(title), mrkdwn: false, blocks });
  },
};

const withEntities = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const fit = (text: string, most = MOST_CHARACTERS): string => cut(text, most, { escape: withEntities });
const plainBlock = (type: string, text: string): object => ({ type, text: { type: "plain_text", text, emoji: false } });
