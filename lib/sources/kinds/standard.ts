import type { SourceKind } from "../kind";
import { standardFault, standardHeader } from "../proofs";
import { table, text, usualWords } from "../values";

export const standard: SourceKind = {
  label: "Standard Webhooks or Svix",
  describes: { type: "`type`", id: "`Webhook-Id`" },
  setup: {
    Any: [
      { text: "Add an endpoint with this URL.", paste: "{address}" },
      { text: "It then shows a signing secret, which begins with whsec_. Make that this source's secret." },
    ],
  },
  secret: { checks: "`Webhook-Signature` or `Svix-Signature`", fault: standardFault },
  read(request, { fields }) {
    const [type, id] = [text(fields.type), standardHeader(request, "id")];
    return type || id ? [{ type, id, ...usualWords(fields, table(fields.data)) }] : [];
  },
};
