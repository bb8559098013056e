import { expect, test } from "vitest";
import { followClock, WAITS } from "@/lib/queue/clock";
import { runRewrites } from "@/lib/queue/rewrites/run";
import { startApp } from "../support/app";
import { waitFor } from "../support/processes";
import { numbered, startRunning } from "../support/running";
import { STEP_BACK, TIME_COLUMNS } from "./clock";

const stepBack = (app) => waitFor(() => app.sql(STEP_BACK), "the tables' locks", 10_000);
const soon = { timeout: 15_000 };

/** Times that nothing waits for, or that follow the clock in a way of their own. */
const NOT_IN_WAITS = {
  ack_links: ["expires_at"],
  last_backup: ["made_at"],
  problem_hearers: ["told_at"],
  sessions: ["expires_at"],
  sign_in_requests: ["asked_at"],
  api_tokens: ["created_at"],
  clock: ["stepped_at"],
  emergency_stops: ["started_at"],
  events: ["occurred_at", "received_at"],
  finished_deliveries: ["created_at", "finished_at", "sent_at"],
  jobs: ["finished_at"],
  lanes: ["created_at", "removed_at"],
  managed_file: ["read_at"],
  refusals: ["first_at", "last_at"],
  rewrites: ["created_at"],
  source_tallies: ["last_heard_at"],
  troubles: ["since", "noticed_at"],
  users: ["created_at", "last_sign_in_at"],
  waiting_deliveries: ["created_at", "due_at", "aged_from", "last_attempt_at"],
  watches: ["counts_from", "last_seen_at", "due_at", "missed_at", "started_at"],
  watch_clock: ["checked_at", "serving_at"],
  watch_signs: ["received_at"],
  outages: ["began_at", "ended_at"],
  workers: ["started_at", "seen_at", "lease_until"],
};

test("each stored time follows the clock, or is known not to", async () => {
  const columns = await (await startApp()).sql(TIME_COLUMNS);
  const isKnown = ({ table_name, column_name }) =>
    [WAITS, NOT_IN_WAITS].some((known) => known[table_name]?.includes(column_name));
  expect(columns.filter((column) => !isKnown(column))).toEqual([]);
});

test.for(["stopped", "running"])("a step back while the worker is %s makes no wait longer", async (state) => {
  const tried = new Set();
  const failsOnce = { "/retry": 500, "/probe": 500, "/asked": 429 };
  const app = await startRunning(
    {
      retry: { retry_base_seconds: 3 },
      probe: { breaker_threshold: 1, breaker_probe_seconds: 3 },
      asked: {},
      rate: { rate_limit_per_second: 0.3 },
      batch: { batch: { max_events: 10, max_wait_seconds: 3 } },
      collapse: { format: "ntfy", collapse_seconds: 3, min_level: "quiet" },
    },
    {
      respond({ path }, response) {
        if (tried.has(path)) return 200;
        tried.add(path);
        if (path === "/asked") response.setHeader("retry-after", "3");
        return failsOnce[path] ?? 200;
      },
    },
  );
  const [first, second] = numbered(2, { title: "the same" });
  await app.post(first);
  await expect.poll(() => app.states("collapse")).toEqual(["delivered"]);
  await app.post(second);
  const waits = "select from lanes where name <> 'batch' and last_attempt_at is not null";
  await expect.poll(async () => (await app.sql(waits)).length).toBe(5);
  if (state === "stopped") await app.worker.stop();
  await stepBack(app);
  if (state === "stopped") await app.startWorker();

  await expect.poll(async () => new Set(await app.states()), soon).toEqual(new Set(["delivered"]));
  const { workers, now } = await app.ok("GET", "/api/status");
  expect(workers.map(({ seen_at }) => seen_at <= now)).toEqual([true]);
});

test("a killed worker does not count as live, and only waits of the old clock are set back, once", async () => {
  const app = await startRunning({ hook: {} }, { worker: false });
  await app.sql("insert into workers values (gen_random_uuid(), 'nas', 1, '1', now(), now(), now() + interval '10 s')");
  await app.post(numbered(2));
  await app.sql("update waiting_deliveries set due_at = now() + interval '10 minutes'");
  await stepBack(app);
  expect((await app.ok("GET", "/api/status")).workers).toEqual([]);

  const steps = await Promise.all([followClock(app.ctx.db.hot), followClock(app.ctx.db.hot)]);
  expect(steps.filter(Boolean).map((ms) => Math.round(ms / 60_000))).toEqual([60]);
  await app.sql("update waiting_deliveries set due_at = now() + interval '20 minutes' where event_seq = 2");
  while (await runRewrites(app.ctx));
  expect(await followClock(app.ctx.db.hot)).toBeUndefined();
  expect((await app.deliveries()).map(({ due_at }) => Math.round((due_at - Date.now()) / 60_000))).toEqual([10, 20]);
});
