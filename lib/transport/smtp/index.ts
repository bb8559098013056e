import type { FieldError } from "@/lib/base/errors";
import { parseUrl } from "@/lib/base/url";
import type { EffectiveTarget } from "@/lib/config/fields";
import { loginPlaceholder, loginProblems } from "../login";
import { explainMail } from "../refusals";
import type { Transport } from "../transport";
import { messageIdOf, open } from "./session";

export const smtp: Transport = {
  problems,
  preview(target, request) {
    const { from = "", to = [] } = target.email ?? {};
    const headers = {
      From: from,
      To: to.join(", "),
      Subject: request.mail?.subject ?? "",
      "Message-ID": messageIdOf(target, request),
    };
    const destination = parseUrl(request.url);
    if ("problem" in destination) return { url: "", headers };
    return { url: destination.origin, headers: { ...headers, ...loginPlaceholder(target, destination) } };
  },
  explain: explainMail,
  open,
};

function problems(target: EffectiveTarget): FieldError[] {
  const found = loginProblems(target);
  const destination = parseUrl(target.url);
  if (!("problem" in destination) && destination.path !== "/") {
    found.push({ path: "url", message: "Give the mail server's host and port alone, as smtp://mail.example.com:587." });
  }
  if (target.format !== "email") found.push({ path: "format", message: 'A mail server takes the format "email".' });
  if (!target.email) found.push({ path: "email", message: "Say who the mail is from, and who it goes to." });
  return found;
}
