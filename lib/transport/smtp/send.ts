import type { Socket } from "node:net";
import { hostname } from "node:os";
import { Readable } from "node:stream";
import { promisify } from "node:util";
import ipaddr from "ipaddr.js";
import type { NodemailerError } from "nodemailer/lib/errors";
import MailComposer from "nodemailer/lib/mail-composer";
import { encodeWord } from "nodemailer/lib/mime-funcs";
import SMTPConnection from "nodemailer/lib/smtp-connection";
import { senderOf } from "@/lib/config/email";
import type { EffectiveTarget } from "@/lib/config/fields";
import type { RenderedRequest } from "@/lib/payload/render";
import { MAX_TIMER_MS, startDeadline } from "../deadline";
import { dial } from "../dial";
import { classifyError, type OutboundCode, OutboundError } from "../error-codes";
import { explainPartlyRefused } from "../failure-words";
import { type Login, loginOf } from "../login";
import { type Outcome, outcomeOfError, type Reached } from "../outcome";
import type { AttemptOptions, Session } from "../transport";

/** RFC 5321 gives a server this long to answer a whole mail. It may well deliver one that is given up sooner, and each retry too. */
const LAST_ANSWER_MS = 600_000;

/** One attempt at one mail. */
interface Errand extends AttemptOptions {
  target: EffectiveTarget;
  login?: Login;
  from: string;
  /** Those who do not have it yet. */
  to: string[];
  /** Those who have it from an earlier attempt. */
  reached: Reached;
  raw: Buffer;
}

export async function sendMail(
  session: Session,
  target: EffectiveTarget,
  { mail, body }: RenderedRequest,
  messageId: string,
  options: AttemptOptions,
): Promise<Outcome> {
  if (!target.email || !mail) throw new OutboundError("invalid_request");
  const login = loginOf(target, options.route.destination);
  const { id, subject, html, urgent } = mail;
  const { name, address: from } = senderOf(target.email.from);
  const everyone = [...new Set(target.email.to)];
  const served = everyone.filter((one) => options.reached?.mail === id && options.reached.recipients.includes(one));
  const to = everyone.filter((one) => !served.includes(one));
  // Those who were still waiting for it have been taken off the target.
  if (to.length === 0) return { delivered: true };

  const composer = new MailComposer({
    from: { name: name || "Tierhook", address: from },
    to: everyone,
    // Left as it is, =?…?= would be decoded by the reader, into any text at all.
    subject: subject.includes("=?") ? encodeWord(subject, "B", 52) : subject,
    text: body,
    html,
    messageId,
    date: new Date(options.now),
    // The first keeps an out-of-office reply from coming back.
    headers: { "Auto-Submitted": "auto-generated", ...(urgent && { Importance: "high", "X-Priority": "1" }) },
  });
  const raw = await composer.compile().build();
  return deliver(session, { ...options, target, login, from, to, raw, reached: { mail: id, recipients: served } });
}

/** Dials, and keeps the time. Each mail has its own connection: they are few, and mail servers do not keep an idle one for long. */
function deliver(session: Session, errand: Errand): Promise<Outcome> {
  const { target, route, isTest } = errand;
  const timeoutMs = target.timeout_seconds * 1000;
  return new Promise((resolve, reject) => {
    const connection = { route, retire() {}, end };
    session.connections.add(connection);
    const dialling = dial(session, route);
    let whenLate = (): OutboundCode => "connect_timeout";
    let timer: NodeJS.Timeout | undefined;
    function allow(ms: number): void {
      clearTimeout(timer);
      if (session.connections.has(connection)) timer = startDeadline(ms, () => end(whenLate()));
    }
    function end(code: OutboundCode = "interrupted"): void {
      reject(new OutboundError(code));
      clearTimeout(timer);
      session.connections.delete(connection);
      dialling.then((socket) => socket.destroy(), reject);
    }
    async function talk(socket: Socket): Promise<void> {
      whenLate = () => (socket.bytesRead > 0 ? "timeout" : "mail_no_greeting");
      // The library gets the first word on why a connection closed.
      socket.once("close", () => setImmediate(end, "connection_reset"));
      const onSent = (): void => allow(isTest ? timeoutMs : LAST_ANSWER_MS);
      await converse(socket, errand, session.policy.requireHttps, onSent).then(resolve, reject);
      // A server that never says goodbye is left too.
      allow(timeoutMs);
    }
    allow(timeoutMs);
    dialling.then(talk, (error) => end(classifyError(error)));
  });
}

/**
 * Hands the mail to the server on a connected socket, and says goodbye. Rejects unless someone has it.
 * Calls `onSent` when the whole mail has gone out, and only the answer to it is left.
 */
async function converse(socket: Socket, errand: Errand, requireTls: boolean, onSent: () => void): Promise<Outcome> {
  const { target, route, login, from, to, raw, reached } = errand;
  const { host, secure } = route.destination;
  const isLoopback = ipaddr.process(socket.remoteAddress ?? "0.0.0.0").range() === "loopback";
  const connection = new SMTPConnection({
    connection: socket,
    host: host.replace(/\.$/, ""),
    secure,
    secured: secure,
    tls: route.tls.options,
    name: greetingName(from),
    // The caller keeps the time.
    connectionTimeout: MAX_TIMER_MS,
    greetingTimeout: MAX_TIMER_MS,
    socketTimeout: MAX_TIMER_MS,
  });

  async function handOver(): Promise<Outcome> {
    // This includes STARTTLS, if the server offers it.
    await promisify(connection.connect).call(connection);
    if (!connection.secure && requireTls) throw new OutboundError("https_required");
    if (!connection.secure && login && !isLoopback) throw new OutboundError("mail_no_tls");
    if (login && connection.allowsAuth) {
      if (!login.password) throw new OutboundError("secret_missing");
      await promisify(connection.login).call(connection, { user: login.username, pass: login.password });
    }
    const content = Readable.from([raw]).once("end", onSent);
    const sent = await promisify(connection.send).call(connection, { from, to, size: raw.length }, content);
    if (!sent?.rejectedErrors?.length) return { delivered: true };
    const recipients = [...reached.recipients, ...(sent.accepted ?? [])];
    return partlySent({ ...reached, recipients }, sent.rejectedErrors, target);
  }

  try {
    return await Promise.race([handOver(), new Promise<never>((_, reject) => connection.on("error", reject))]);
  } catch (error) {
    const { rejectedErrors } = error as NodemailerError;
    // That all were refused is no failure of the whole mail, if others have it already.
    if (rejectedErrors && reached.recipients.length > 0) return partlySent(reached, rejectedErrors, target);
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
