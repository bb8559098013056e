// The least that takes an event durably: node:http, and one prepared INSERT for all that came during the last commit.
import { createServer } from "node:http";
import pg from "pg";

const client = new pg.Client(process.argv[2]);
await client.connect();
await client.query("create table events (id bigint generated always as identity primary key, body text not null)");

const INSERT = "insert into events (body) select unnest(string_to_array($1, chr(30)))";
const waiting = [];
let writing = false;

async function commitAll() {
  writing = true;
  while (waiting.length > 0) {
    const group = waiting.splice(0);
    await client.query({ name: "insert", text: INSERT, values: [group.map(({ body }) => body).join("\x1e")] });
    for (const { response } of group) response.writeHead(202, { "content-length": 2 }).end("{}");
  }
  writing = false;
}

const server = createServer((request, response) => {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    waiting.push({ body: Buffer.concat(chunks).toString(), response });
    if (!writing) void commitAll();
  });
});
server.listen(0, "127.0.0.1", () => process.send({ url: `http://127.0.0.1:${server.address().port}` }));
