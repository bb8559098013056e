// The ceiling: the same requests from memory.
import { jobs, SECRET } from "./events.js";
import { createSend, IN_FLIGHT, sendAll } from "./send.js";

const [count, receiverUrl] = process.argv.slice(2);
const all = jobs(Number(count));
process.send({});
await sendAll(createSend(receiverUrl, SECRET), all, IN_FLIGHT);
