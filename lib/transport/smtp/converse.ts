import type { Socket } from "node:net";
import { hostname } from "node:os";
import { Readable } from "node:stream";
import { promisify } from "node:util";
import ipaddr from "ipaddr.js";
import type { NodemailerError } from "nodemailer/lib/errors";
import SMTPConnection from "nodemailer/lib/smtp-connection";
import type { EffectiveTarget } from "@/lib/config/fields";
import { MAX_TIMER_MS } from "../deadline";
import type { Route } from "../dial";
import { classifyError, type OutboundCode, OutboundError } from "../error-codes";
import { explainPartlyRefused } from "../failure-words";
import type { Login } from "../login";
import { type Outcome, outcomeOfError, type Reached } from "../outcome";
import type { Mail } from "./compose";

interface Errand {
  target: EffectiveTarget;
  route: Route;
  login?: Login;
  mail: Mail;
  requireTls: boolean;
  /** Called when the whole mail has gone out, and only the answer to it is left. */
  onSent(): void;
}

/** Hands one mail to the server on a connected socket, and says goodbye. Rejects unless someone has it. */
export async function converse(socket: Socket, errand: Errand): Promise<Outcome> {
  const { destination, tls } = errand.route;
  const connection = new SMTPConnection({
    connection: socket,
    host: destination.host.replace(/\.$/, ""),
    secure: destination.secure,
    secured: destination.secure,
    tls: tls.options,
    name: greetingName(errand.mail.from),
    // The caller keeps the time.
    connectionTimeout: MAX_TIMER_MS,
    greetingTimeout: MAX_TIMER_MS,
    socketTimeout: MAX_TIMER_MS,
  });
  const broken = new Promise<never>((_, reject) => connection.on("error", reject));
  try {
    return await Promise.race([handOver(connection, socket, errand), broken]);
  } catch (error) {
    throw error instanceof OutboundError ? error : asOutboundError(error as NodemailerError);
  } finally {
    connection.quit();
  }
}

/** Relays turn away a client that greets with no full domain name. A machine that has none goes by the sender's domain. */
function greetingName(from: string): string {
  const own = hostname();
  const isFull = /\.[a-z][\w-]*$/i.test(own) && !/\.(local|localdomain|lan)$/i.test(own);
  return isFull ? own : from.slice(from.lastIndexOf("@") + 1);
}

async function handOver(connection: SMTPConnection, socket: Socket, errand: Errand): Promise<Outcome> {
  const { target, login, mail, requireTls, onSent } = errand;
  const isLoopback = ipaddr.process(socket.remoteAddress ?? "0.0.0.0").range() === "loopback";
  // This includes STARTTLS, if the server offers it.
  await promisify(connection.connect).call(connection);
  if (!connection.secure && requireTls) throw new OutboundError("https_required");
  if (!connection.secure && login && !isLoopback) throw new OutboundError("mail_no_tls");
  if (login && connection.allowsAuth) {
    if (!login.password) throw new OutboundError("secret_missing");
    await promisify(connection.login).call(connection, { user: login.username, pass: login.password });
  }
  const { from, to, raw } = mail;
  const content = Readable.from([raw]).once("end", onSent);
  const { accepted = [], rejectedErrors = [] } = await promisify(connection.send)
    .call(connection, { from, to, size: raw.length }, content)
    .then((sent) => ({ ...sent }))
    .catch((error: NodemailerError) => {
      // That all were refused is no failure of the whole mail, if others have it already.
      if (error.rejectedErrors && mail.reached.length > 0)
        return { accepted: [], rejectedErrors: error.rejectedErrors };
      throw error;
    });
  if (rejectedErrors.length === 0) return { delivered: true };
  return partlySent({ mail: mail.id, recipients: [...mail.reached, ...accepted] }, rejectedErrors, target);
}

/** Some have the mail. It is tried again for the others as long as any of those is only put off. */
function partlySent(reached: Reached, refusals: NodemailerError[], target: EffectiveTarget): Outcome {
  const recipients = refusals.map(({ recipient }) => String(recipient));
  const deferral = refusals.find(({ responseCode = 0 }) => responseCode < 500);
  if (!deferral) return { delivered: true, refused: recipients, note: explainPartlyRefused(recipients).cause };
  const outcome = outcomeOfError(new OutboundError("mail_recipient_deferred", deferral.responseCode), target);
  return { ...outcome, reached, note: `It has not reached ${recipients.join(", ")}.` };
}

function asOutboundError(error: NodemailerError): OutboundError {
  const { code, originalCode, responseCode: status = 0 } = error;
  if (status >= 400 && status < 600) return new OutboundError(refusalOf(error, status), status);
  // The server named its size limit, so the library did not even ask.
  if (code === "EMESSAGE" && !error.response) return new OutboundError("mail_too_large");
  if (originalCode) return new OutboundError(classifyError({ code: originalCode }));
  if (code === "ETLS") return new OutboundError("tls_failed");
  return new OutboundError(code === "ECONNECTION" ? "connection_reset" : "mail_not_spoken");
}

function refusalOf({ code, command }: NodemailerError, status: number): OutboundCode {
  if (command === "STARTTLS") return "mail_starttls_refused";
  if (status < 500) return "mail_deferred";
  if (status === 530 || status === 538) return "mail_login_needed";
  if (code === "EAUTH") return "mail_password_refused";
  if (command === "RCPT TO") return "mail_recipients_refused";
  if (status === 552) return "mail_too_large";
  if (command === "MAIL FROM") return "mail_sender_refused";
  return command === "DATA" ? "mail_content_refused" : "mail_session_refused";
}
