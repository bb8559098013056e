import { Client, connectionConfig } from "./connection";
import { CHANNEL, type Hint } from "./notify";

const RECONNECT_MS = 1000;

/** Passes on every hint, and reconnects by itself. Returns the function that stops it. */
export function listen(url: string, onHint: (hint: Hint) => void): () => void {
  let client: Client;
  let retry: NodeJS.Timeout | undefined;
  let stopped = false;

  function connect(): void {
    const current = new Client(connectionConfig(url));
    const lost = (): void => {
      current.end().catch(() => {});
      if (current === client && !stopped) retry ??= setTimeout(connect, RECONNECT_MS);
    };
    client = current;
    retry = undefined;
    current.on("error", lost).on("notification", ({ payload }) => onHint(payload as Hint));
    current
      .connect()
      .then(() => current.query(`listen ${CHANNEL}`))
      .catch(lost);
  }

  connect();
  return () => {
    stopped = true;
    clearTimeout(retry);
    client.end().catch(() => {});
  };
}
