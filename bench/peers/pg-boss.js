// pg-boss, with batched fetch and completion. Two loops take turns, so that one sends while the other asks.
import PgBoss from "pg-boss";
import { SECRET } from "./events.js";
import { createSend, IN_FLIGHT, sendAll } from "./send.js";

const [connectionString, receiverUrl] = process.argv.slice(2);
const send = createSend(receiverUrl, SECRET);
const boss = await new PgBoss({ connectionString, supervise: false, schedule: false }).start();

async function loop(batchSize) {
  for (;;) {
    const batch = await boss.fetch("send", { batchSize, priority: false });
    if (batch.length === 0) return;
    await sendAll(
      send,
      batch.map(({ data }) => data),
      IN_FLIGHT / 2,
    );
    await boss.complete(
      "send",
      batch.map(({ id }) => id),
    );
  }
}

let running;
process.on("message", async ({ run, backlog }) => {
  // Each fetch sorts the whole backlog, so a longer one wants larger batches.
  if (run) running = Promise.all([loop(backlog / 16), loop(backlog / 16)]);
  else await running;
  process.send({});
});
process.send({});
