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
import { classifyError, OutboundError } from "../error-codes";
import type { Login } from "../login";
import type { Outcome, Reached } from "../outcome";
import { explainPartlyRefused, type RefusalCode, refused } from "../refusals";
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

/** Hands one mail to the server on a connected socket, and says goodbye. Rejects when no answer came. */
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
    if (error instanceof OutboundError) throw error;
    return outcomeOf(error as NodemailerError, errand.target);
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

async function handOver(
  connection: SMTPConnection,
  socket: Socket,
  { target, login, mail, requireTls, onSent }: Errand,
): Promise<Outcome> {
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
  const recipientsOf = (errors: NodemailerError[]): string[] => errors.map(({ recipient }) => String(recipient));
  const deferrals = refusals.filter(({ responseCode = 0 }) => responseCode < 500);
  if (!deferrals[0]) {
    const lost = recipientsOf(refusals);
    return { delivered: true, refused: lost, note: explainPartlyRefused(lost).cause };
  }
  const outcome = refused("mail_recipient_deferred", { status: deferrals[0].responseCode, transient: true }, target);
  return Object.assign(outcome, { reached, note: `It has not reached ${recipientsOf(refusals).join(", ")}.` });
}

function outcomeOf(error: NodemailerError, target: EffectiveTarget): Outcome {
  const { code, originalCode, responseCode: status = 0 } = error;
  if (status >= 400 && status < 600)
    return refused(refusalOf(error, status), { status, transient: status < 500 }, target);
  // The server named its size limit, so the library did not even ask.
  if (code === "EMESSAGE" && !error.response) return refused("mail_too_large", { transient: false }, target);
  if (originalCode) throw new OutboundError(classifyError({ code: originalCode }));
  if (code === "ETLS") throw new OutboundError("tls_failed");
  throw new OutboundError(code === "ECONNECTION" ? "connection_reset" : "mail_not_spoken");
}

function refusalOf({ code, command }: NodemailerError, status: number): RefusalCode {
  if (command === "STARTTLS") return "mail_starttls_refused";
  if (status < 500) return "mail_deferred";
  if (status === 530 || status === 538) return "mail_login_needed";
  if (code === "EAUTH") return "mail_password_refused";
  if (command === "RCPT TO") return "mail_recipients_refused";
  if (status === 552) return "mail_too_large";
  if (command === "MAIL FROM") return "mail_sender_refused";
  return command === "DATA" ? "mail_content_refused" : "mail_session_refused";
}
