import { unescape as decodePercents } from "node:querystring";
import { isTable } from "@/lib/base/text";
import { elementsOf } from "@/lib/events/json-text";
import type { SenderEvent, SourceKind } from "../kind";
import { bearerFault, matchFault } from "../proofs";
import { firstLine, inWords, joined, type Members, table, tellingWords, text, usualWords } from "../values";

export const cloudevents: SourceKind = {
  label: "CloudEvents",
  describes: { type: "`type`", id: "`source` and `id`" },
  setup: {
    Any: [
      { text: "Make this its HTTP sink, in binary, structured or batch mode.", paste: "{address}" },
      { text: "If the source has a secret, have it sent as a bearer token, or as ?access_token=." },
    ],
  },
  // Knative takes an answer's body for an event in reply, and fails if it is none.
  answer: () => ({ status: 202 }),
  // The handshake in which a sender asks whether it may send here.
  inquiry({ method, header }) {
    if (method !== "OPTIONS") return undefined;
    const allowed = { "webhook-allowed-origin": header("webhook-request-origin") || "*", "webhook-allowed-rate": "*" };
    return { status: 200, headers: { allow: "POST, PUT, OPTIONS", ...allowed } };
  },
  secret: {
    checks: "a bearer token, or `?access_token=`",
    fault(request, secret) {
      const token = request.query.get("access_token");
      return token
        ? matchFault("access_token", [Buffer.from(token).toString("latin1")], [secret])
        : bearerFault(request, secret);
    },
  },
  read({ header }, body) {
    const { fields } = body;
    if (header("ce-type") && !/cloudevents/i.test(header("content-type"))) {
      const ce = (name: string): string => decodePercents(header(`ce-${name}`));
      return [
        readEvent({ type: ce("type"), source: ce("source"), id: ce("id"), subject: ce("subject"), data: fields }),
      ];
    }
    if (text(fields.type)) return [readEvent(fields)];
    const { items } = fields;
    if (body.text[0] !== "[" || !Array.isArray(items) || !items.every(isTable)) return [];
    return Array.from(elementsOf(body.text), (data, index) => ({ ...readEvent(table(items[index])), data }));
  },
};

function readEvent({ type, source, id, subject, data }: Members): SenderEvent {
  const words = usualWords(isTable(data) ? data : { text: data });
  const title = words.title ?? firstLine(words.message) ?? tellingWords(table(data)) ?? inWords(text(type) ?? "");
  return {
    ...words,
    type: text(type),
    id: text(id) && JSON.stringify([text(source), text(id)]),
    title: text(subject) ? joined([firstLine(subject), title], ": ") : words.title,
  };
}
