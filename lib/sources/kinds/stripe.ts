import type { SourceKind } from "../kind";
import { hmac, matchFault, timeFault } from "../proofs";
import { inWords, joined, table, text } from "../values";

export const stripe: SourceKind = {
  label: "Stripe",
  describes: { type: "`type`", id: "`id`" },
  setup: {
    Stripe: [
      {
        text: "In Workbench, Webhooks, add a destination with this endpoint URL. Stripe must be able to reach it.",
        paste: "{address}",
      },
      { text: "Make its signing secret, with the whsec_ at its start, this source's secret." },
    ],
  },
  secret: {
    checks: "`Stripe-Signature`",
    fault({ header, bytes, now }, secret) {
      const parts = header("stripe-signature")
        .split(",")
        .map((part) => part.trim().split("="));
      const all = (name: string): string[] => parts.filter(([key]) => key === name).map(([, value = ""]) => value);
      const [time = ""] = all("t");
      const expected = hmac(secret, `${time}.`, bytes).toString("hex");
      return matchFault("Stripe-Signature", all("v1"), [expected]) ?? timeFault(time, now);
    },
  },
  read(_request, { fields }) {
    const [type, id] = [text(fields.type), text(fields.id)];
    if (!type || !id) return [];
    const object = table(table(fields.data).object);
    const isTest = fields.livemode === false;
    const failure = text(object.failure_message) ?? text(table(object.last_payment_error).message);
    return [
      {
        type,
        id,
        title: `Stripe${isTest ? " (test)" : ""}: ${inWords(type)}`,
        message: joined([
          failure,
          ...[object.description, object.customer_email ?? object.receipt_email, object.id].map(text),
        ]),
        level: /failed$|dispute\.created$/.test(type) ? "problem" : undefined,
        link: `https://dashboard.stripe.com/${isTest ? "test/" : ""}events/${id}`,
      },
    ];
  },
};
