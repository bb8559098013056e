import { expect, test } from "vitest";
import { gate, numbered, startRunning } from "@/tests/support/running";

test("events of 50,000 paths to three targets do not stall another lane", async () => {
  const large = { events: ["sync.completed"], concurrency: 8 };
  const app = await startRunning({ a: large, b: large, c: large, small: { events: ["file.*"] } }, { worker: false });
  const uploaded = Array.from({ length: 50_000 }, (_, n) => `photos/2026/holiday/IMG_${n}.jpg`);
  for (let n = 0; n < 12; n++) await app.post({ event: "sync.completed", data: { files: { uploaded } } });
  await app.post(numbered(10));

  await app.startWorker();
  await app.reaches(Array(46).fill("delivered"));
  // The small ones came in last, and go one at a time, yet they are through while large ones still wait.
  const paths = app.receiver.requests.map(({ path }) => path);
  expect(paths.lastIndexOf("/small")).toBeLessThan(35);
});

const many = (length, make) => Array.from({ length }, (_, n) => make(n));

test("an emitted object of 600,000 members meets 20 conditions, and later events follow it", async () => {
  const conditions = ["data.k599999 == 1", "data.size == 600000", "empty != data", "data.k7 > 1", "data == blank"];
  const targets = many(20, (n) => [`t${n}`, { when: conditions[n % 5], events: ["sync.*"], include_paths: false }]);
  const app = await startRunning({ ...Object.fromEntries(targets), small: { events: ["file.*"] } });
  const wide = `{${many(600_000, (n) => `"k${n}":1`).join()}}`;
  await app.sql("select tierhook.emit('sync.completed', $1), tierhook.emit('file.moved')", [wide]);
  await app.reaches(Array(13).fill("delivered"));
  const passed = many(20, (n) => `t${n}`).filter((_, n) => n % 5 < 3);
  expect((await app.deliveries()).map(({ name }) => name).sort()).toEqual([...passed, "small"].sort());
});

test("an emitted event that can never be stored ends as a refused row, and the others go on in order", async () => {
  const app = await startRunning(undefined, { worker: false });
  await app.sql("alter table events add check (type <> 'poison')");
  await app.sql("select tierhook.emit(type) from unnest(array['first', 'poison', 'last']) type");
  await app.startWorker();
  await app.reaches(["delivered", "delivered"]);
  expect(await app.sql("select type from events order by seq")).toEqual([{ type: "first" }, { type: "last" }]);
  expect(await app.sql("select refusal from inbox")).toEqual([{ refusal: expect.stringContaining("failed 3 times") }]);
});

test("a priority event does not wait for another lane's slow templates", async () => {
  const loop = "{% for a in data.items %}{% for b in data.items %}{% assign c = b %}{% endfor %}{% endfor %}{}";
  const slow = { events: ["file.*"], format: "template", template: loop, concurrency: 64 };
  const alarm = { events: ["deletion.blocked"], format: "template", template: "{}" };
  const app = await startRunning({ slow, alarm });
  const ended = async () => (await app.states("slow")).filter((state) => state !== "pending").length;
  await app.post(numbered(64, { data: { items: many(500, (n) => n) } }));
  await expect.poll(ended).toBeGreaterThan(0);
  await app.post({ event: "deletion.blocked" });
  await app.reaches(["delivered"], "alarm");
  expect(await ended()).toBeLessThan(32);
});

test("large bodies in flight are bounded over all lanes, small events pass them, and all arrive", async () => {
  const held = gate();
  const targets = many(12, (n) => [`slow${n}`, { events: ["sync.*"], timeout_seconds: 60 }]);
  const app = await startRunning(
    { ...Object.fromEntries(targets), small: { events: ["file.*"] } },
    { respond: ({ path }) => (path === "/small" ? 200 : held.respond()) },
  );
  await app.post({ event: "sync.started", data: { text: "x".repeat(7 * 1024 * 1024) } });
  await expect.poll(() => held.waiting.length).toBeGreaterThanOrEqual(7);
  await app.post(numbered(20, { data: { text: "x".repeat(20_000) } }));
  await app.reaches(Array(20).fill("delivered"), "small");
  expect(held.waiting.length).toBe(7);
  held.open();
  await app.reaches(Array(32).fill("delivered"));
});
