// Answers every POST with 200. Told to expect a number of them, it says how long they took from first to last.
import { createServer } from "node:http";

let expected = 0;
let count = 0;
let firstAt = 0;

const server = createServer((request, response) => {
  request.resume().on("end", () => {
    response.end();
    if (count++ === 0) firstAt = performance.now();
    if (count === expected) process.send({ seconds: (performance.now() - firstAt) / 1000 });
  });
});
server.keepAliveTimeout = 600_000;
server.listen(0, "127.0.0.1", () => process.send({ url: `http://127.0.0.1:${server.address().port}` }));

process.on("disconnect", () => process.exit());
process.on("message", (message) => {
  expected = message.expect;
  count = 0;
  process.send({});
});
