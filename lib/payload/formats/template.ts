import { type Format, JSON_TYPE } from "./format";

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
  problems: (target) => (target.template === undefined ? { template: 'The format "template" needs a template.' } : {}),
  render({ url, template: source = "", content_type: contentType = JSON_TYPE }, content) {
    const [{ event, delivery }] = content.items;
    const { text: data, note } = content.withinSize(([item]) => item.event.data);
    return { url, contentType, body: content.liquid(source, contentType, { ...event, data }, delivery), note };
  },
};
