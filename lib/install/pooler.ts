import type pg from "pg";
import { withClient } from "@/lib/base/db/with-client";
import { TierhookError } from "@/lib/base/errors";

/** Refuses a pooler that shares sessions out: it loses their settings, locks and LISTEN, and gives them to others. */
export async function checkPooler(client: pg.Client, url: string): Promise<void> {
  const first = await backendOf(client);
  // A pooler greets its clients with a process id that it makes up.
  if (first === (client as pg.Client & { processID: number }).processID) return;
  if (first === (await backendOf(client)) && first !== (await withClient(url, backendOf))) return;
  throw new TierhookError(
    "cannot_start",
    "DATABASE_URL leads to a pooler in transaction mode, which loses session settings, locks and LISTEN. " +
      "Connect to PostgreSQL directly, or through a pool in session mode.",
  );
}

async function backendOf(client: pg.Client): Promise<number> {
  return (await client.query("select pg_backend_pid() as pid")).rows[0].pid;
}
