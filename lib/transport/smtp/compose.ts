import MailComposer from "nodemailer/lib/mail-composer";
import { encodeWord } from "nodemailer/lib/mime-funcs";
import { senderOf } from "@/lib/config/email";
import type { EffectiveTarget } from "@/lib/config/fields";
import type { RenderedRequest } from "@/lib/payload/render";
import { OutboundError } from "../error-codes";
import type { AttemptOptions } from "../transport";

export interface Mail {
  id: string;
  from: string;
  /** Those who do not have it yet. */
  to: string[];
  /** Those who have it from an earlier attempt. */
  reached: string[];
  raw: Buffer;
}

export async function compose(
  target: EffectiveTarget,
  request: RenderedRequest,
  messageId: string,
  { now, reached }: AttemptOptions,
): Promise<Mail> {
  if (!target.email || !request.mail) throw new OutboundError("invalid_request");
  const { id, subject, html, urgent } = request.mail;
  const { name, address } = senderOf(target.email.from);
  const to = [...new Set(target.email.to)];
  const composer = new MailComposer({
    from: { name: name || "Tierhook", address },
    to,
    // Left as it is, =?…?= would be decoded by the reader, into any text at all.
    subject: subject.includes("=?") ? encodeWord(subject, "B", 52) : subject,
    text: request.body,
    html,
    messageId,
    date: new Date(now),
    // The first keeps an out-of-office reply from coming back.
    headers: { "Auto-Submitted": "auto-generated", ...(urgent && { Importance: "high", "X-Priority": "1" }) },
  });
  const served = to.filter((one) => reached?.mail === id && reached.recipients.includes(one));
  const raw = await composer.compile().build();
  return { id, from: address, to: to.filter((one) => !served.includes(one)), reached: served, raw };
}
