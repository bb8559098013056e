// The target form imports this module, so it uses nothing of Node's.
import type { PayloadTarget } from "./target";

export interface Preset {
  id: "webhook" | "ntfy" | "gotify" | "slack" | "discord" | "home-assistant" | "template";
  label: string;
  description: string;
  /** An example, for the URL box's placeholder. */
  url_example: string;
  /** Where to find the URL. */
  url_hint: string;
  /** The target's fields that choosing the preset sets. */
  fields: Pick<PayloadTarget, "format" | "template" | "content_type">;
}

const STARTER_TEMPLATE = `{
  "title": "{{ message.title }}",
  "text": "{{ message.body }}",
  "event": "{{ event }}",
  "data": {{ data | json }}
}`;

export const PRESETS: readonly Preset[] = [
  {
    id: "webhook",
    label: "Webhook",
    description: "The whole event as JSON, for your own code.",
    url_example: "https://example.com/hooks/sync",
    url_hint: "Any http or https address that takes a POST.",
    fields: { format: "envelope" },
  },
  {
    id: "ntfy",
    label: "ntfy",
    description: "A push notification on your phone.",
    url_example: "https://ntfy.sh/my-topic",
    url_hint: "The topic's URL. For a protected topic, add an access token as bearer authentication.",
    fields: { format: "ntfy" },
  },
  {
    id: "gotify",
    label: "Gotify",
    description: "A push notification from your Gotify server.",
    url_example: "https://gotify.example.com/message?token=…",
    url_hint: "Your server's address with an application's token, from Gotify's Apps page.",
    fields: { format: "gotify" },
  },
  {
    id: "slack",
    label: "Slack",
    description: "A message in a channel.",
    url_example: "https://hooks.slack.com/services/…",
    url_hint: "The URL under Incoming Webhooks in your Slack app's settings.",
    fields: { format: "slack" },
  },
  {
    id: "discord",
    label: "Discord",
    description: "A message in a channel.",
    url_example: "https://discord.com/api/webhooks/…",
    url_hint: "In the channel's settings: Integrations, Webhooks, Copy Webhook URL.",
    fields: { format: "discord" },
  },
  {
    id: "home-assistant",
    label: "Home Assistant",
    description: "Starts an automation, which finds the event in trigger.json.",
    url_example: "http://homeassistant.local:8123/api/webhook/my-webhook-id",
    url_hint: "Give an automation a Webhook trigger, and copy its URL.",
    fields: { format: "envelope" },
  },
  {
    id: "template",
    label: "Template",
    description: "A body of your own, written in Liquid.",
    url_example: "https://example.com/api/notify",
    url_hint: "Any http or https address that takes a POST.",
    fields: { format: "template", content_type: "application/json", template: STARTER_TEMPLATE },
  },
];

/** Why a 2xx from this URL proves less than it seems to, if it does. */
export function doubtAbout(url: string): string | undefined {
  return /^https?:\/\/[^?#]+\/api\/webhook\/[^/?#]+(\?|$)/i.test(url)
    ? "Home Assistant answers 200 to any webhook id, also one that it does not know. Check in the automation's traces that it ran."
    : undefined;
}
