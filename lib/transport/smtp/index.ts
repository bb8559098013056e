import type { FieldError } from "@/lib/base/errors";
import { senderOf } from "@/lib/config/email";
import type { EffectiveTarget } from "@/lib/config/fields";
import type { RenderedRequest } from "@/lib/payload/render";
import { startDeadline } from "../deadline";
import { dial, type Network, validParts } from "../dial";
import { type OutboundCode, OutboundError } from "../error-codes";
import { loginProblems, previewWithLogin, serverOf } from "../login";
import type { Session, Transport } from "../transport";

export const smtp: Transport = {
  problems,
  preview: (target, request) =>
    previewWithLogin(target, request.url, {
      From: target.email?.from ?? "",
      To: target.email?.to.join(", ") ?? "",
      Subject: request.mail?.subject ?? "",
      "Message-ID": messageIdOf(target, request),
    }),
  open,
};

function* problems(target: EffectiveTarget): Iterable<FieldError> {
  yield* loginProblems(target);
  if ((validParts(target.url)?.path ?? "/") !== "/") {
    yield { path: "url", message: "Give the mail server's host and port alone, as smtp://mail.example.com:587." };
  }
  if (target.format !== "email") yield { path: "format", message: 'A mail server takes the format "email".' };
  if (!target.email) yield { path: "email", message: "Say who the mail is from, and who it goes to." };
}

/** RFC 5321 gives a server this long to answer a whole mail. It may well deliver one that is given up sooner, and each retry too. */
const LAST_ANSWER_MS = 600_000;

/** A connection for each mail: they are few, and mail servers do not keep an idle one for long. */
function open(network: Network): Session {
  const endings = new Set<(code: OutboundCode) => void>();
  let closed = false;

  return {
    async send(target, request, options) {
      const { route, login } = serverOf(target, request.url, options.access);
      const [{ compose }, { converse }] = await Promise.all([import("./compose"), import("./converse")]);
      const mail = await compose(target, request, messageIdOf(target, request), options);
      if (closed) throw new OutboundError("interrupted");
      // Those who were still waiting for it have been taken off the target.
      if (mail.to.length === 0) return { delivered: true };
      const timeoutMs = target.timeout_seconds * 1000;

      return new Promise((resolve, reject) => {
        const dialling = dial(network, route);
        let whenLate = (): OutboundCode => "connect_timeout";
        let timer: NodeJS.Timeout | undefined;
        function allow(ms: number): void {
          clearTimeout(timer);
          if (endings.has(end)) timer = startDeadline(ms, () => end(whenLate()));
        }
        function end(code: OutboundCode): void {
          reject(new OutboundError(code));
          dialling.then((socket) => socket.destroy(), reject);
          forget();
        }
        function forget(): void {
          clearTimeout(timer);
          endings.delete(end);
        }
        endings.add(end);
        allow(timeoutMs);
        dialling.catch(forget);
        dialling
          .then((socket) => {
            whenLate = () => (socket.bytesRead > 0 ? "timeout" : "mail_no_greeting");
            // The library gets the first word on why a connection closed.
            socket.once("close", () => setImmediate(end, "connection_reset"));
            const onSent = (): void => allow(options.isTest ? timeoutMs : LAST_ANSWER_MS);
            return converse(socket, { target, route, login, mail, requireTls: network.policy.requireHttps, onSent });
          })
          .then(resolve, reject)
          // A server that never says goodbye is left too.
          .then(() => allow(timeoutMs));
      });
    },
    closeIdle() {},
    close() {
      closed = true;
      for (const end of endings) end("interrupted");
    },
  };
}

/** Spam filters expect the sender's domain in it. */
function messageIdOf({ email }: EffectiveTarget, { mail }: RenderedRequest): string {
  return `<${mail?.id}@${senderOf(email?.from ?? "").address.split("@")[1]}>`;
}
