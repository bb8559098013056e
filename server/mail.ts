// The mail port. Only the web process imports this file, and only when TIERHOOK_MAIL_PORT is set.
import { hash } from "node:crypto";
import type { Socket } from "node:net";
import { Headers } from "@zone-eu/mailsplit";
import { convert } from "html-to-text";
import { type ParsedMail, simpleParser } from "mailparser";
import { SMTPServer, type SMTPServerDataStream, type SMTPServerSession } from "smtp-server";
import { SMTPConnection } from "smtp-server/lib/smtp-connection.js";
import type { Context } from "@/lib/base/context";
import { cannotStart, TierhookError } from "@/lib/base/errors";
import { DRAIN_MS } from "@/lib/base/process";
import { MAX_REQUEST_BYTES } from "@/lib/ingest/limits";
import { idWithinAnHour } from "@/lib/ingest/sources/events";
import { mailSource, noteSourceRefusal, receive } from "@/lib/ingest/sources/receive";
import { senderAddress } from "@/lib/ingest/tallies";
import { problemFor } from "./api/problem";
import { readStream, withRoom } from "./read-body";

const MOST_CONNECTIONS = 1000;
const MOST_RECIPIENTS = 100;
const MOST_HTML = 200_000;
/** Node gives an HTTP client as long for its headers, and for its whole request. */
const IDLE_MS = 60_000;
const CONNECTION_MS = 300_000;
/** By the status that HTTP would answer. Any other refusal is a 451, after which a sender tries again. */
const PERMANENT = new Map([
  [403, 550],
  [404, 550],
  [413, 552],
  [422, 554],
]);

// smtp-server refuses a sender without a domain, such as cron's `root`, and has no option for that. Tierhook never uses
// the envelope's sender, so each is read as the empty one.
const { handler_MAIL } = SMTPConnection.prototype;
SMTPConnection.prototype.handler_MAIL = function (command, done) {
  handler_MAIL.call(this, Buffer.from(String(command).replace(/:\s*(<[^>]*>|\S*)/, ":<>")), done);
};

/** Starts to take mail, and gives the function that ends it once the mails under way are stored. */
export async function listenForMail(
  ctx: Context,
  port: number,
  host: string | undefined,
): Promise<() => Promise<void>> {
  const server = new SMTPServer({
    banner: "Tierhook",
    size: MAX_REQUEST_BYTES,
    maxClients: MOST_CONNECTIONS,
    maxRecipients: MOST_RECIPIENTS,
    socketTimeout: IDLE_MS,
    closeTimeout: DRAIN_MS,
    // There is no certificate that a device would trust.
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    lenientAddressParsing: true,
    // The address is the credential. Some devices will not send without logging in, so any login is taken.
    authOptional: true,
    allowInsecureAuth: true,
    authMethods: ["PLAIN", "LOGIN", "CRAM-MD5"],
    onAuth: (_login, _session, done) => done(null, { user: "anyone" }),
    onRcptTo({ address }, session, done) {
      const key = keyOf(address);
      mailSource(ctx, key).then(
        () => done(),
        (error) => done(refuse(ctx, [key], session, error)),
      );
    },
    onData(stream, session, done) {
      const keys = [...new Set(session.envelope.rcptTo.map(({ address }) => keyOf(address)))];
      take(ctx, stream, keys).then(
        () => done(),
        (error) => done(refuse(ctx, keys, session, error)),
      );
    },
  });
  server.server.on("connection", (socket: Socket) => {
    const overdue = setTimeout(() => socket.destroy(), CONNECTION_MS);
    socket.on("close", () => clearTimeout(overdue));
  });

  await new Promise<void>((resolve, reject) => {
    // Once it listens, an error is one device's broken connection. Its text may quote an address.
    server.on("error", ({ code }: NodeJS.ErrnoException) => {
      ctx.log.debug({ code }, "a mail connection failed");
      const advice = "Set TIERHOOK_MAIL_PORT to a free port, 1024 or above.";
      reject(cannotStart(`Mail cannot come in on port ${port} (${code}). ${advice}`));
    });
    server.listen({ port, host }, resolve);
  });
  return () => new Promise((resolve) => server.close(resolve));
}

const keyOf = (address: string): string => (address.split("@")[0] ?? "").toLowerCase();

/** Records the refusal, and gives the error that smtp-server answers with. */
function refuse(ctx: Context, keys: string[], { remoteAddress }: SMTPServerSession, error: unknown): Error {
  const { status, problem } = problemFor(error, ctx.log);
  for (const key of keys) noteSourceRefusal(ctx, key, senderAddress(remoteAddress), problem);
  return Object.assign(new Error(problem.detail), { responseCode: PERMANENT.get(status) ?? 451 });
}

/** An event for each source that it is addressed to. If one fails, the sender's next try is a duplicate for the others. */
function take(ctx: Context, stream: SMTPServerDataStream, keys: string[]): Promise<void> {
  return withRoom(ctx, "busy", async (reserve) => {
    const mail = await parse(await readStream(stream, MAX_REQUEST_BYTES, reserve));
    // mailparser takes a header's raw bytes for UTF-8, and older devices write Latin-1. `Headers` reads both.
    const headers = new Headers([...mail.headerLines]);
    const { subject, from } = await parse(["subject", "from"].flatMap((name) => headers.get(name)).join("\r\n"));
    const json = JSON.stringify({
      subject,
      from: from?.text,
      text: mail.text?.trim() || textOfHtml(mail.html || ""),
      attachments: mail.attachments.map(({ filename, size }) => ({ name: filename, size })),
      important:
        [mail.headers.get("priority")].flat().some((word) => word === "high" || word === "urgent") || undefined,
      cron: mail.headers.has("x-cron-env") || undefined,
    });
    // Some devices give every mail the same Message-ID, and a relay adds headers of its own.
    const marks = mail.headerLines.filter(({ key }) => key === "message-id" || key === "date");
    const content = hash("sha256", JSON.stringify([marks, json, mail.attachments.map(({ checksum }) => checksum)]));
    for (const key of keys) {
      const now = Date.now();
      const id = await idWithinAnHour(ctx, await mailSource(ctx, key), content, now);
      const header = (name: string): string => (name === "idempotency-key" ? id : "");
      const readBytes = async (): Promise<Buffer> => Buffer.from(json);
      await receive(ctx, { key, method: "SMTP", rest: "", query: new URLSearchParams(), header, now, readBytes });
    }
  });
}

function parse(mail: Buffer | string): Promise<ParsedMail> {
  // mailparser makes text of HTML only in a mail with no other part.
  const options = { skipHtmlToText: true, skipTextToHtml: true, keepCidLinks: true };
  return simpleParser(mail, options).catch(() => {
    throw new TierhookError("invalid", "The mail cannot be read: its headers are too long, or it has too many parts.");
  });
}

function textOfHtml(html: string): string {
  // Nothing else is served meanwhile, so only the start is read. Pictures within the HTML would use that up.
  return convert(html.replace(/;base64,[\w+/=\r\n]+/g, "").slice(0, MOST_HTML), {
    wordwrap: false,
    limits: { maxDepth: 200 },
    selectors: [
      { selector: "img", format: "skip" },
      { selector: "a", options: { hideLinkHrefIfSameAsText: true, linkBrackets: ["(", ")"] } },
      { selector: "tr", format: "block", options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
      ...["td", "th"].map((selector) => ({ selector, format: "inlineSurround", options: { suffix: " " } })),
    ],
  });
}
