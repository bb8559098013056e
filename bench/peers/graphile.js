// graphile-worker, with a local queue and batched completion.
import { Logger, run as startRunner } from "graphile-worker";
import { SECRET } from "./events.js";
import { createSend, IN_FLIGHT } from "./send.js";

const [connectionString, receiverUrl] = process.argv.slice(2);
const options = {
  connectionString,
  concurrency: IN_FLIGHT,
  maxPoolSize: 8,
  logger: new Logger(() => () => {}),
  taskList: { send: createSend(receiverUrl, SECRET) },
  preset: { worker: { localQueue: { size: 500 }, completeJobBatchDelay: 50, failJobBatchDelay: 50 } },
};

let runner;
process.on("message", async ({ run }) => {
  await runner?.stop();
  runner = run ? await startRunner(options) : undefined;
  process.send({});
});
process.send({});
