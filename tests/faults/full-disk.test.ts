import { randomBytes } from "node:crypto";
import { existsSync, statfsSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { waitFor } from "../support/processes";
import { startReceiver } from "../support/start-receiver";
import { installOnSmallDisk } from "./small-disk";

const MIB = 1024 * 1024;
/** A megabyte that does not compress. */
const large = JSON.stringify({
  event: "file.uploaded",
  data: { path: "a", text: randomBytes(750_000).toString("base64") },
});

test("a disk of 400 MiB fills, is said to be full, and gets out by itself", { timeout: 240_000 }, async ({ skip }) => {
  const install = await installOnSmallDisk(400, { TIERHOOK_BACKUP_KEEP: "7" });
  onTestFinished(() => install.close());
  skip(!install.isSmall, "this system lets this user mount no small disk");
  const receiver = await startReceiver();
  let serve = await install.start("serve");
  const target = (name, events) => ({ name, url: `${receiver.url}/${name}`, events, payload_form: "minimal" });
  await install.ok("PUT", "/api/webhooks", {
    targets: [target("all", ["*", "tierhook.*"]), target("paused", ["pair.paused", "deletion.blocked"])],
  });
  const paused = (await install.ok("GET", "/api/targets")).items.find(({ name }) => name === "paused");
  await install.ok("PATCH", `/api/targets/${paused.id}`, { state: "paused" });
  await install.ok("POST", "/api/events", { event: "pair.paused", event_id: "waits" });

  const post = (event) => install.call("POST", "/api/events", event);
  const told = (type) => waitFor(() => receiver.requests.some(({ json }) => json.event === type), type);
  const attention = async () => (await install.ok("GET", "/api/status")).attention.map(({ kind }) => kind);
  const stored = async () =>
    (await install.sql("select count(*) from tierhook.events where type = 'file.uploaded'"))[0].count;
  const free = () => statfsSync(install.seenAt).bavail * 4096;
  let accepted = 0;
  async function postUntilRefused() {
    for (; ; accepted++) {
      const answer = await post(large);
      if (answer.status !== 202) return answer;
    }
  }

  // Its own events fill it. They are refused while there is room for one that matters, and none is deleted.
  for (const answer of await Promise.all([1, 2, 3].map(postUntilRefused))) {
    expect(answer).toMatchObject({ status: 503, body: { code: "disk_full" } });
  }
  // A checkpoint gives a little room back, so the first refusal need not be the last.
  const toldFull = () => receiver.requests.some(({ json }) => json.event === "tierhook.disk.full");
  await waitFor(async () => (await postUntilRefused()) && toldFull(), "word that the disk is full");
  expect(accepted).toBeGreaterThan(150);
  // This one waits at the very end of the table, so that no file can shrink when the others are pruned.
  expect((await post(large.replace("file.uploaded", "deletion.blocked"))).status).toBe(202);
  await told("deletion.blocked");
  expect((await install.run(["backup"])).stderr).toContain("skipped");
  expect((await attention()).slice(0, 2)).toEqual([expect.stringMatching(/^disk_/), "backup_failed"]);
  expect(await stored()).toBe(accepted);
  expect(serve.output()).not.toContain("No space left");

  // Another program takes the rest, and then also the room that Tierhook had put by.
  install.fill();
  await waitFor(() => !existsSync(join(install.seenAt, "spare-room")), "the spare room to be given up");
  await serve.killAll();
  install.fill();
  serve = install.launch(["serve"]);
  // PostgreSQL may or may not find the little room that it starts in. The pages ask for the status in either case.
  const status = () =>
    install.call("GET", "/api/status").then(
      ({ text }) => text,
      () => serve.output(),
    );
  await expect.poll(status).toContain("disk is full");

  const filler = join(install.seenAt, "filler");
  truncateSync(filler, statSync(filler).size - 40 * MIB);
  await waitFor(async () => (await attention()).includes("disk_full"), "the database to start");
  expect(await stored()).toBe(accepted);
  expect(await serve.stop()).toBe(0);

  // With a shorter retention, the room comes from pruning alone.
  serve = await install.start("serve", { TIERHOOK_RETENTION_DAYS: "0.00001" });
  await waitFor(async () => (await post({ event: "sync.started" })).status === 202, "ordinary events to be taken in");
  await waitFor(async () => (await stored()) === 0, "the old events to go");
  expect(free()).toBeLessThan(80 * MIB);
  for (let n = 0; n < 100; n++)
    await waitFor(async () => (await post(large)).status === 202, "the room to be used again");
  expect(free()).toBeGreaterThan(12 * MIB);
  expect(serve.output()).not.toMatch(/PANIC|No space left/);

  await install.ok("PATCH", `/api/targets/${paused.id}`, { state: "active" });
  await waitFor(() => receiver.ids("/paused").includes("waits"), "the event that waited");
});
