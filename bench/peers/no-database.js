// The ceiling: the same requests from memory.
import { jobs, SECRET } from "./events.js";
import { createSend, IN_FLIGHT, sendAll } from "./send.js";

const send = createSend(process.argv[2], SECRET);
let all = [];
process.on("message", ({ run, count }) => {
  if (run) void sendAll(send, all, IN_FLIGHT);
  else all = jobs(count);
  process.send({});
});
process.send({});
