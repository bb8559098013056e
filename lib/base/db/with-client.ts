import type pg from "pg";
import { Client, connectionConfig } from "./connection";

/** Runs `work` on a connection of its own. Closing it frees its locks and rolls back what was left open. */
export async function withClient<Result>(url: string, work: (client: pg.Client) => Promise<Result>): Promise<Result> {
  const client = new Client(connectionConfig(url));
  // A broken connection fails its statement, which is where the error is handled.
  client.on("error", () => {});
  await client.connect();
  try {
    return await work(client);
  } finally {
    await client.end();
  }
}
