import { expect, test } from "vitest";
import { numbered, startRunning } from "@/tests/support/running";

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
