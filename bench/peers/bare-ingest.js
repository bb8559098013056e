// The least that takes an event durably: node:http, and one prepared INSERT a request.
import { createServer } from "node:http";
import pg from "pg";

const pool = new pg.Pool({ connectionString: process.argv[2], max: 32 });
await pool.query("create table events (id bigint generated always as identity primary key, body text not null)");

const server = createServer((request, response) => {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", async () => {
    const values = [Buffer.concat(chunks).toString()];
    await pool.query({ name: "insert", text: "insert into events (body) values ($1)", values });
    response.writeHead(202, { "content-length": 2 }).end("{}");
  });
});
server.listen(0, "127.0.0.1", () => process.send({ url: `http://127.0.0.1:${server.address().port}` }));
