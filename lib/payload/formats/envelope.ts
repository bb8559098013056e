import type { StoredEvent } from "@/lib/events/event";
import { WORDING } from "@/lib/events/wording";
import type { Item } from "../request";
import type { Format, Preset } from "./format";

/** A broker is not a format: it takes the envelope, or a template. */
const MQTT_PRESET: Preset = {
  label: "MQTT",
  description: "The whole event as JSON, on a topic of your broker.",
  url_example: "mqtt://broker.local/home/tierhook/{{ event }}",
  url_hint: "`mqtt://` or `mqtts://`, the broker, and the topic as the path.",
  receiver: { url: /^mqtts?:/i },
  shows: { auth: undefined, retain: undefined },
  questions: {
    ask: {
      broker: {
        label: "Broker",
        example: "broker.local",
        hint: "Its name or address, with `:port` if that is unusual.",
      },
      scheme: { label: "Connection", choices: { mqtt: "Plain (port 1883)", mqtts: "TLS (port 8883)" } },
      topic: {
        label: "Topic",
        example: "home/tierhook/{{ event }}",
        hint: "`{{ event }}` stands for the event's type. A value never adds a level.",
      },
    },
    write: ({ broker = "", scheme, topic = "" }) => ({
      url: broker && `${broker.includes("://") ? "" : `${scheme}://`}${broker}/${topic}`,
    }),
    read({ url }) {
      const [, scheme, broker = "", topic = ""] = /^(mqtts?):\/\/([^/?#@]+)\/(.*)$/.exec(url) ?? [];
      return scheme ? { scheme, broker, topic } : undefined;
    },
  },
};

export const envelope: Format = {
  label: "JSON envelope",
  sends: "events",
  presets: [
    {
      label: "Webhook",
      description: "The whole event as JSON, for your own code.",
      url_example: "https://example.com/hooks/sync",
      url_hint: "Any http or https address that takes a POST.",
    },
    {
      label: "Home Assistant",
      description: "Starts an automation, which finds the event in trigger.json.",
      url_example: "http://homeassistant.local:8123/api/webhook/my-webhook-id",
      url_hint: "Give an automation a Webhook trigger, and copy its URL.",
      receiver: {
        url: /^https?:\/\/[^?#]+\/api\/webhook\/[^/?#]+(\?|$)/i,
        doubt:
          "Home Assistant answers 200 to any webhook id, also one that it does not know. Check in the automation's traces that it ran.",
      },
    },
    MQTT_PRESET,
  ],
  // Whoever knows a webhook's id in Home Assistant can start its automation.
  secret: { part: /(?<=\/api\/webhook\/)[^/?#{]+(?=[?#]|$)/g, knownBy: /\/api\/webhook\// },
};

/** The body for a batch of events, or else for the one. */
export function writeEnvelope(items: [Item, ...Item[]], schemaVersion: number, isBatch: boolean): string {
  const write = schemaVersion === 2 ? version2 : version1;
  return isBatch ? `{"events":[${items.map(write).join(",")}]}` : write(items[0]);
}

// Envelopes are put together as text: parsing `source`, `scope` and `data` would round their large numbers.
// A name or an id seldom needs escaping, and looking is quicker than `JSON.stringify`.
const quote = (text: string): string => (/^[\w.:|-]*$/.test(text) ? `"${text}"` : JSON.stringify(text));

function version1({ event, delivery: { target, target_key, attempt, sent_at } }: Item): string {
  return (
    `{"schema_version":1,"event":${quote(event.type)},"event_id":${quote(event.event_id)},` +
    `"occurred_at":"${event.occurred_at}","source":${event.source},"scope":${event.scope},` +
    `"delivery":{"target":${quote(target)},"target_key":${quote(target_key)},"attempt":${attempt},` +
    `"sent_at":"${sent_at}"},"data":${event.data}${optional(event)}}`
  );
}

function version2({ event }: Item): string {
  return (
    `{"type":${quote(event.type)},"timestamp":"${event.occurred_at}","id":${quote(event.event_id)},` +
    `"source":${event.source},"scope":${event.scope},"data":${event.data}${optional(event)}}`
  );
}

const OPTIONAL = ["correlation_id", ...WORDING] as const;

function optional(event: StoredEvent): string {
  let members = "";
  for (const name of OPTIONAL) if (event[name]) members += `,"${name}":${JSON.stringify(event[name])}`;
  return members;
}
