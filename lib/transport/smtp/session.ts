import { startDeadline } from "../deadline";
import { dial, type Network } from "../dial";
import { type OutboundCode, OutboundError } from "../error-codes";
import { serverOf } from "../login";
import type { Session } from "../transport";

/** A connection for each mail: they are few, and mail servers do not keep an idle one for long. */
export function open(network: Network): Session {
  const endings = new Set<(code: OutboundCode) => void>();
  let closed = false;

  return {
    async send(target, request, options) {
      const { route, login } = serverOf(target, request.url, options.access);
      const [{ compose }, { converse }] = await Promise.all([import("./compose"), import("./converse")]);
      const mail = await compose(target, request, options);
      if (closed) throw new OutboundError("interrupted");

      return new Promise((resolve, reject) => {
        const dialling = dial(network, route);
        let whenLate = (): OutboundCode => "connect_timeout";
        // It runs until the connection is gone, so that a server that never says goodbye is left too.
        const timer = startDeadline(target.timeout_seconds * 1000, () => end(whenLate()));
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
        dialling.catch(forget);
        dialling
          .then((socket) => {
            whenLate = () => (socket.bytesRead > 0 ? "timeout" : "mail_no_greeting");
            // The library gets the first word on why a connection closed.
            socket.once("close", () => setImmediate(end, "connection_reset"));
            return converse(socket, { target, route, login, mail, requireTls: network.policy.requireHttps });
          })
          .then(resolve, reject);
      });
    },
    closeIdle() {},
    close() {
      closed = true;
      for (const end of endings) end("interrupted");
    },
  };
}
