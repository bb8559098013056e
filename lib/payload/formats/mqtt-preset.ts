import type { Preset } from "./format";

/** A broker is not a format: it takes the envelope, or a template. */
export const MQTT_PRESET: Preset = {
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
