import type { EventLevel } from "@/lib/events/wording";
import type { SourceKind } from "../kind";
import { text, usualWords } from "../values";

/** Its fourth, `info`, is what it sends when nobody chose one, and so states no level. */
const APPRISE_TYPES = new Map<unknown, EventLevel>([
  ["failure", "problem"],
  ["warning", "problem"],
  ["success", "good"],
]);

export const generic: SourceKind = {
  label: "Any program",
  describes: { type: "`?event=`, else `message`", id: "`Idempotency-Key`" },
  freeText: true,
  setup: [
    {
      sender: "curl",
      steps: [
        { text: "Send any text, form or JSON.", paste: 'curl -d "disk full" {address}' },
        {
          text: "A title, a level, a link and a type can go in the query.",
          paste: 'curl -d "sda is at 97%" "{address}?event=disk&title=Disk+full&level=urgent"',
        },
      ],
    },
    {
      sender: "Proxmox",
      steps: [
        {
          text: "In Datacenter, Notifications, add a Webhook target with the method POST and this URL.",
          paste: "{address}",
        },
        {
          text: "Give it this body.",
          paste: '{"title": "{{ escape title }}", "message": "{{ escape message }}", "severity": "{{ severity }}"}',
        },
        { text: "Add the target to a notification matcher, and press Test." },
      ],
    },
    {
      sender: "Synology",
      steps: [
        { text: "In Control Panel, Notification, Webhooks, add a custom provider with this URL.", paste: "{address}" },
        { text: "Choose POST and application/json, and give it this body.", paste: '{"text": "@@TEXT@@"}' },
      ],
    },
  ],
  read({ query, header }, { fields }) {
    const words = query.size > 0 ? usualWords(fields, Object.fromEntries(query)) : usualWords(fields);
    return [
      {
        ...words,
        type: text(query.get("event")),
        id: header("idempotency-key"),
        level: words.level ?? APPRISE_TYPES.get(fields.type),
        about: text(fields.alert) ?? text(query.get("alert")),
      },
    ];
  },
};
