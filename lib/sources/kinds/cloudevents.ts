import { unescape as decodePercents } from "node:querystring";
import { isTable } from "@/lib/base/text";
import { elementsOf } from "@/lib/events/json-text";
import type { SenderEvent, SourceKind } from "../kind";
import { bearerFault } from "../proofs";
import { type Members, table, text, usualWords } from "../values";

export const cloudevents: SourceKind = {
  label: "CloudEvents",
  describes: { type: "`type`", id: "`source` and `id`" },
  setup: [
    {
      sender: "Any",
      steps: [
        { text: "Make this its HTTP sink, in binary, structured or batch mode.", paste: "{address}" },
        { text: "If the source has a secret, have it sent as a bearer token." },
      ],
    },
  ],
  secret: { checks: "a bearer token", fault: bearerFault },
  read({ header }, body) {
    const { fields } = body;
    if (header("ce-type") && !/cloudevents/i.test(header("content-type"))) {
      const attributes = ["type", "source", "id"].map((name) => [name, decodePercents(header(`ce-${name}`))]);
      return [readEvent({ ...Object.fromEntries(attributes), data: fields })];
    }
    if (text(fields.type)) return [readEvent(fields)];
    const { items } = fields;
    if (body.text[0] !== "[" || !Array.isArray(items) || !items.every(isTable)) return [];
    return Array.from(elementsOf(body.text), (data, index) => ({ ...readEvent(table(items[index])), data }));
  },
};

function readEvent({ type, source, id, data }: Members): SenderEvent {
  return {
    type: text(type),
    id: text(id) && JSON.stringify([text(source), text(id)]),
    ...usualWords(isTable(data) ? data : { text: data }),
  };
}
