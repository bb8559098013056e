import { once } from "node:events";
import { connect, createServer } from "node:net";
import pg from "pg";
import { inject, onTestFinished } from "vitest";
import { createDatabase } from "./database";

/** A new database behind a loopback relay, which a test can `cut`, `hang` and `mend`. */
export async function startDatabaseLink() {
  const { host, port, user, database } = new pg.Client(await createDatabase(inject("clusterUrl")));
  const sockets = new Set();
  let state = "up";
  const relay = createServer((client) => {
    if (state === "cut") return client.destroy();
    const server = connect(`${host}/.s.PGSQL.${port}`);
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      sockets.add(from);
      from.on("data", (bytes) => state === "up" && to.write(bytes));
      from.on("error", () => {}).on("close", () => to.destroy());
    }
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const become = (next) => {
    state = next;
    if (next !== "hung") for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    become("cut");
    relay.close();
  });
  return {
    url: `postgresql://${user}@127.0.0.1:${relay.address().port}/${database}`,
    cut: () => become("cut"),
    hang: () => become("hung"),
    mend: () => become("up"),
  };
}
