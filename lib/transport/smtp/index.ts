import type { FieldError } from "@/lib/base/errors";
import { senderOf } from "@/lib/config/email";
import type { EffectiveTarget } from "@/lib/config/fields";
import type { RenderedRequest } from "@/lib/payload/render";
import { validParts } from "../dial";
import { loginProblems, previewWithLogin } from "../login";
import type { Transport } from "../transport";

export const smtp: Transport = {
  problems,
  preview: (target, request) =>
    previewWithLogin(target, request.url, {
      From: target.email?.from ?? "",
      To: target.email?.to.join(", ") ?? "",
      Subject: request.mail?.subject ?? "",
      "Message-ID": messageIdOf(target, request),
    }),
  open: (session) => (target) => async (request, options) => {
    const { sendMail } = await import("./send");
    return sendMail(session, target, request, messageIdOf(target, request), options);
  },
};

function* problems(target: EffectiveTarget): Iterable<FieldError> {
  yield* loginProblems(target);
  if ((validParts(target.url)?.path ?? "/") !== "/") {
    yield { path: "url", message: "Give the mail server's host and port alone, as smtp://mail.example.com:587." };
  }
  if (target.format !== "email") yield { path: "format", message: 'A mail server takes the format "email".' };
  if (!target.email) yield { path: "email", message: "Say who the mail is from, and who it goes to." };
}

/** Spam filters expect the sender's domain in it. */
function messageIdOf({ email }: EffectiveTarget, { mail }: RenderedRequest): string {
  return `<${mail?.id}@${senderOf(email?.from ?? "").address.split("@")[1]}>`;
}
