import type { Format } from "./format";

const STARTER = `{
  "title": "{{ message.title }}",
  "text": "{{ message.body }}",
  "event": "{{ event }}",
  "data": {{ data | json }}
}`;

export const template: Format = {
  label: "Template",
  sends: "template",
  presets: [
    {
      label: "Template",
      description: "A body of your own, written in Liquid.",
      url_example: "https://example.com/api/notify",
      url_hint: "An http or https address, or a broker and topic: `mqtt://broker.local/home/{{ event }}`.",
      template: STARTER,
    },
  ],
};
