import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { pidSpace } from "@/lib/base/process";
import { gate, idsOf, numbered, startRunning } from "@/tests/support/running";

const owners = async (app) => new Set((await app.sql("select worker_id from lanes")).map((lane) => lane.worker_id));

test("workers that come and go share the lanes, and send nothing twice or out of order", async () => {
  const respond = () => new Promise((resolve) => setTimeout(resolve, 2, 200));
  const app = await startRunning({ a: {}, b: {}, c: {}, d: {} }, { respond });
  const events = numbered(1000);
  await app.post(events);
  await app.startWorker();
  await expect.poll(async () => [...(await owners(app))].filter(Boolean)).toHaveLength(2);
  await app.worker.stop();

  await expect.poll(() => app.sql("select from waiting_deliveries limit 1")).toEqual([]);
  for (const name of "abcd") expect(app.receiver.ids(`/${name}`)).toEqual(idsOf(events));
});

test("stopping finishes and records what is in flight, and starts nothing more", async () => {
  const held = gate();
  const app = await startRunning(undefined, { respond: held.respond });
  await app.post(numbered(3));
  await expect.poll(() => held.waiting.length).toBe(1);
  const stopped = app.worker.stop();
  held.open();
  await stopped;

  expect(await app.states()).toEqual(["delivered", "pending", "pending"]);
  expect(await app.sql("select from workers")).toEqual([]);
});

test("a result from before the lane changed hands is refused", async () => {
  const held = gate();
  const app = await startRunning(undefined, { respond: held.respond });
  await app.post(numbered(1));
  await expect.poll(() => held.waiting.length).toBe(1);
  await app.sql("update lanes set fence = fence + 1");
  held.release(410);

  await expect.poll(() => held.waiting.length).toBe(1);
  held.open();
  await app.reaches(["delivered"]);
  expect((await app.deliveries())[0].history.map(({ status }) => status)).toEqual([200]);
});

test("a worker whose lease was taken joins again", async () => {
  const app = await startRunning();
  await app.post(numbered(1));
  await app.reaches(["delivered"]);
  await app.sql("delete from workers");
  await expect.poll(() => app.sql("select from workers")).toHaveLength(1);
  await app.post(numbered(1, { prefix: "f" }));
  await app.reaches(["delivered", "delivered"]);
});

test("a worker that starts ends the leases of those that it can see have died, and no others", async () => {
  const app = await startRunning(undefined, { worker: false });
  const gone = spawnSync("true").pid;
  const others = {
    dead: [gone, pidSpace()],
    alive: [process.ppid, pidSpace()],
    elsewhere: [gone, "a container"],
    unknown: [gone, null],
  };
  for (const [name, values] of Object.entries(others)) {
    await app.sql(
      `insert into workers (id, version, pid, pid_space, host, stopping, lease_until)
       values (gen_random_uuid(), $1, $2, $3, 'nas', true, now() + interval '1 hour')`,
      [name, ...values],
    );
  }
  await app.sql("update lanes set worker_id = (select id from workers where version = 'dead')");
  await app.post(numbered(1));
  await app.startWorker();
  await app.reaches(["delivered"]);
  const left = await app.sql("select version from workers where host = 'nas' order by 1");
  expect(left.map(({ version }) => version)).toEqual(["alive", "elsewhere", "unknown"]);
});

test("a lane that someone holds locked is settled afterwards, and the others meanwhile", async () => {
  const app = await startRunning({ hook: {}, other: {} });
  await expect.poll(async () => (await owners(app)).has(null)).toBe(false);
  await app.ctx.db.transaction(async (tx) => {
    await tx.sql("select id from lanes where name = 'hook' for update");
    await app.post(numbered(2));
    await app.reaches(["pending", "delivered", "pending", "delivered"]);
  });
  await app.reaches(Array(4).fill("delivered"));
  expect(app.receiver.ids("/hook")).toEqual(["e0", "e1"]);
});

test("a stopping worker that waits for one receiver gives up its other lanes meanwhile", async () => {
  const held = gate();
  const targets = { slow: { events: ["sync.*"], timeout_seconds: 600 }, a: {}, b: {} };
  const app = await startRunning(targets, { respond: ({ path }) => (path === "/slow" ? held.respond() : 200) });
  await app.post({ event: "sync.started", event_id: "s" });
  await expect.poll(() => held.waiting.length).toBe(1);
  const stopped = app.worker.stop();
  await app.startWorker();
  await app.post(numbered(1));
  for (const name of "ab") await app.reaches(["delivered", "delivered"], name);

  held.open();
  await stopped;
  await app.reaches(["delivered"], "slow");
  expect(app.receiver.ids("/slow")).toEqual(["s"]);
});
