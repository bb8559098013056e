import { expect, inject, onTestFinished, test } from "vitest";
import { withClient } from "@/lib/base/db/connection";
import { createDatabase } from "@/tests/support/database";
import { createInstall } from "@/tests/support/processes";
import { idsOf, numbered } from "@/tests/support/running";
import { startReceiver } from "@/tests/support/start-receiver";

test("kill -9 in the middle of moving a backlog loses none of it, repeats none, and keeps its order", async () => {
  const DATABASE_URL = await createDatabase(inject("clusterUrl"));
  const install = await createInstall({ DATABASE_URL, TIERHOOK_SECRET_KEY: Buffer.alloc(32, 1).toString("base64") });
  onTestFinished(install.close);
  await install.start("web");
  const receiver = await startReceiver();
  const batch = { max_events: 500, max_wait_seconds: 0.01 };
  const hook = { name: "hook", url: `${receiver.url}/old`, events: ["file.*"], ordered: true, batch };
  await install.ok("PUT", "/api/webhooks", { targets: [hook] });
  // The request moves the first 2,000, and a worker the rest, 2,000 in each transaction.
  const events = numbered(6100, { scope: { pair_id: "docs" } });
  for (let from = 0; from < events.length; from += 1000) {
    await install.ok("POST", "/api/events", events.slice(from, from + 1000));
  }
  await install.ok("PUT", "/api/pairs/docs/webhooks", { targets: [{ name: "hook", url: `${receiver.url}/new` }] });
  const { items } = await install.ok("GET", "/api/targets");
  const setNewLane = (state) =>
    install.ok("PATCH", `/api/targets/${items.find(({ scope }) => scope === "pair:docs").id}`, { state });
  await setNewLane("paused");

  await withClient(DATABASE_URL, async (client) => {
    await client.query("begin; select from tierhook.waiting_deliveries where event_seq = 5000 for update");
    const worker = await install.start("worker");
    const waiters = "select from pg_locks where not granted and pg_backend_pid() = any(pg_blocking_pids(pid))";
    await expect.poll(async () => (await client.query(waiters)).rowCount).toBe(1);
    await worker.stop("SIGKILL");
  });

  await install.start("worker");
  await setNewLane("active");
  const totals = async () => (await install.ok("GET", "/api/status")).totals;
  await expect.poll(totals, { timeout: 60_000 }).toMatchObject({ delivered: events.length, pending: 0 });
  expect(new Set(receiver.requests.map(({ path }) => path))).toEqual(new Set(["/new"]));
  expect(receiver.requests.flatMap(({ json }) => idsOf(json.events))).toEqual(idsOf(events));
});
