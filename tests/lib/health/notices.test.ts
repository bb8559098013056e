import { expect, test } from "vitest";
import { announce } from "@/lib/health/notices";
import { currentRouting } from "@/lib/routing/current";
import { numbered, startRunning } from "@/tests/support/running";

const noticesAt = (app, path) =>
  app.receiver.requests.filter((request) => request.path === path && request.json.event.startsWith("tierhook."));
const typesAt = (app, path) => noticesAt(app, path).map(({ json }) => json.event);
const announceNow = async ({ ctx }) => announce(ctx, await currentRouting(ctx));
const ownEvents = async (app) =>
  (await app.sql("select type from events where type like 'tierhook.%' order by seq")).map(({ type }) => type);

test("stopping one receiver sends one notice to another, and one more when it returns", async () => {
  const app = await startRunning(
    {
      broken: { events: ["*", "tierhook.*"], breaker_threshold: 3, breaker_probe_seconds: 0.05 },
      phone: { events: ["tierhook.*"] },
      star: {},
    },
    { respond: ({ path }) => (path === "/broken" ? 503 : 200) },
  );
  await app.post(numbered(2));
  await expect.poll(() => typesAt(app, "/phone")).toEqual(["tierhook.target.down"]);
  expect(noticesAt(app, "/phone")[0].json.data).toEqual({
    target: "broken",
    target_key: "global|broken",
    origin: app.receiver.url,
    category: "http_500",
    cause: expect.stringContaining("503"),
    next_step: expect.any(String),
    since: expect.stringMatching(/Z$/),
    waiting: 2,
    dead_letters: 0,
  });
  await announceNow(app);

  app.receiver.respond = () => 200;
  await expect.poll(() => typesAt(app, "/phone")).toEqual(["tierhook.target.down", "tierhook.target.recovered"]);
  await announceNow(app);
  expect(await ownEvents(app)).toHaveLength(2);
  expect([...typesAt(app, "/broken"), ...typesAt(app, "/star")]).toEqual([]);
});

test("dead letters are grouped to one notice a minute", async () => {
  const app = await startRunning(
    { broken: {}, phone: { events: ["tierhook.delivery.dead_lettered"] } },
    { respond: ({ path }) => (path === "/broken" ? 400 : 200), worker: false },
  );
  const counts = () => noticesAt(app, "/phone").map(({ json }) => json.data.count);
  const kill = async (events) => {
    await app.post(events);
    await expect.poll(() => app.sql("select from waiting_deliveries")).toEqual([]);
  };
  const goBack = (seconds) =>
    app.sql(`update finished_deliveries set finished_at = finished_at - interval '${seconds} seconds';
             update lane_notices set dead_letters_noticed_at = dead_letters_noticed_at - interval '${seconds} seconds'`);

  await app.startWorker();
  await kill(numbered(1));
  await expect.poll(counts).toEqual([1]);
  await kill(numbered(4, { prefix: "f" }));
  await goBack(30);
  await announceNow(app);
  expect(await ownEvents(app)).toHaveLength(1);
  await goBack(31);
  await expect.poll(counts).toEqual([1, 4]);
});

test("notices that fail cause no more notices", async () => {
  const notifier = { events: ["tierhook.*"], max_attempts: 3 };
  const app = await startRunning(
    { broken: { retry_base_seconds: 600 }, one: notifier, two: notifier },
    { respond: () => 503 },
  );
  await app.post(numbered(3));
  await app.reaches([...Array(3).fill("retrying"), "dead_letter", "dead_letter"]);
  await app.sql("update finished_deliveries set finished_at = finished_at - interval '5 seconds'");
  await announceNow(app);
  expect(await ownEvents(app)).toEqual(["tierhook.target.down"]);
});
