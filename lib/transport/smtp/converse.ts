import type { Socket } from "node:net";
import { promisify } from "node:util";
import ipaddr from "ipaddr.js";
import type { NodemailerError } from "nodemailer/lib/errors";
import SMTPConnection from "nodemailer/lib/smtp-connection";
import type { EffectiveTarget } from "@/lib/config/fields";
import { classifyError } from "../classify-error";
import type { Route } from "../dial";
import { OutboundError } from "../error-codes";
import type { Login } from "../login";
import type { Outcome } from "../outcome";
import { type RefusalCode, refused } from "../refusals";
import type { Mail } from "./compose";

interface Errand {
  target: EffectiveTarget;
  route: Route;
  login?: Login;
  mail: Mail;
  requireTls: boolean;
}

/** Hands one mail to the server on a connected socket, and says goodbye. Rejects when no answer came. */
export async function converse(socket: Socket, errand: Errand): Promise<Outcome> {
  const { destination, tls } = errand.route;
  // Longer than the attempt may take, so that the target's time-out is the only one.
  const patience = errand.target.timeout_seconds * 1000 + 1000;
  const connection = new SMTPConnection({
    connection: socket,
    host: destination.host.replace(/\.$/, ""),
    secure: destination.secure,
    secured: destination.secure,
    tls: tls.options,
    connectionTimeout: patience,
    greetingTimeout: patience,
    socketTimeout: patience,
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

async function handOver(
  connection: SMTPConnection,
  socket: Socket,
  { login, mail, requireTls }: Errand,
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
  const sent = await promisify(connection.send).call(connection, { from, to, size: raw.length }, raw);
  return sent?.rejected.length ? { delivered: true, refused: sent.rejected } : { delivered: true };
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
