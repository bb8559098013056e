import { expect, test } from "vitest";
import { percentile } from "@/lib/health/lanes/stats";
import { noteTest } from "@/lib/queue/lanes/breaker";
import { LATENCY_BOUNDS_MS, latencyBucket } from "@/lib/queue/report";
import { compactTallies } from "@/lib/queue/tallies";
import { addToken } from "@/tests/support/access";
import { ago, openBreaker, startOutbox, target } from "@/tests/support/outbox";

function latencies(ms, count) {
  return Array.from({ length: LATENCY_BOUNDS_MS.length + 1 }, (_, index) => (index === latencyBucket(ms) ? count : 0));
}

test("the backlog counts each state, before and after the tallies are compacted", async () => {
  const app = await startOutbox();
  await app.seed([{ due_at: ago(100), aged_from: ago(100) }, { state: "retrying", due_at: ago(-50) }, { lane: "b" }]);
  await app.seed(["delivered", "delivered", "dead_letter", "discarded"].map((state) => ({ state })));
  const read = async () => app.ok("GET", `/api/targets/${await app.laneId("a")}/backlog`);
  const counts = { pending: 1, retrying: 1, dead_letter: 1, delivered: 2 };
  expect(await read()).toMatchObject(counts);
  await Promise.all([compactTallies(app.sql), compactTallies(app.sql)]);
  expect(await app.sql("select from lane_tallies where writer <> 0")).toEqual([]);
  expect(await read()).toMatchObject({ ...counts, oldest_due_seconds: expect.closeTo(100, -2) });
});

test("oldest_due_seconds is 0 until something is overdue, and looks past a replay at the head", async () => {
  const app = await startOutbox();
  const oldest = async () => (await app.lane("a")).backlog.oldest_due_seconds;
  await app.seed([{ state: "retrying", due_at: ago(-50), aged_from: ago(9000) }]);
  expect(await oldest()).toBe(0);
  await app.seed([{ replays: 1 }]);
  await app.seed(Array(25).fill({ replays: 1, aged_from: ago(5000) }));
  await app.seed([{ due_at: ago(1000) }]);
  expect(await oldest()).toBeCloseTo(1000, -2);
  await app.seed([{ state: "retrying", due_at: ago(2000) }]);
  expect(await oldest()).toBeCloseTo(2000, -2);
});

test("health comes with its reason, worst first, and can be searched and paged", async () => {
  const app = await startOutbox(["idle", "fine", "dead", "down", "failing"].map((name) => target(name)));
  const breaker = openBreaker();
  await app.setLane("fine", { last_attempt_at: ago(1) });
  await app.setLane("down", breaker);
  await app.setLane("failing", { ...breaker, breaker_opened_at: null, next_probe_at: null, failed_tries: 3 });
  await app.seed([{ lane: "dead", state: "dead_letter", category: "http_400", last_status: 401 }]);
  await app.seed([{ lane: "down" }, { lane: "failing" }]);

  const list = (query) => app.ok("GET", `/api/targets?${query}`);
  const { items } = await list("order=worst");
  expect(items.map(({ name, health }) => `${name} ${health}`)).toEqual([
    "down down",
    "failing down",
    "dead degraded",
    "fine healthy",
    "idle idle",
  ]);
  expect(items[0]).toMatchObject({
    reason: { cause: "The connection was refused.", since: breaker.failing_since.toISOString() },
    hold: { kind: "breaker", until: breaker.next_probe_at.toISOString() },
  });
  expect(items[2].reason.cause).toBe("The receiver did not accept the credentials (HTTP 401).");
  expect(items[3].reason).toBeNull();
  expect((await list("q=FAIL&health=down")).items).toMatchObject([{ name: "failing" }]);
  for (const order of ["newest", "worst"]) {
    const first = await list(`order=${order}&limit=3`);
    const second = await list(`order=${order}&limit=3&cursor=${first.next_cursor}`);
    expect(new Set([...first.items, ...second.items].map(({ id }) => id)).size).toBe(5);
    expect([second.items.length, second.next_cursor]).toEqual([2, null]);
  }
});

test("past 5 minutes overdue a lane is degraded and says by how much, unless that wait was asked for", async () => {
  const batch = { max_events: 10, max_wait_seconds: 600 };
  const app = await startOutbox([target("late"), target("near"), target("paused"), target("batched", { batch })]);
  await app.setLane("paused", { state: "paused" });
  await app.seed(["late", "paused", "batched"].map((lane) => ({ lane, due_at: ago(725) })));
  await app.seed([{ lane: "near", due_at: ago(240) }]);

  const degraded = (await app.ok("GET", "/api/targets?health=degraded")).items;
  expect(degraded).toMatchObject([{ name: "late", reason: { cause: "It is 12 min behind.", category: null } }]);
  expect(await app.ok("GET", "/api/status")).toMatchObject({
    targets: { degraded: 1 },
    attention: [{ kind: "no_worker" }, { kind: "target_behind", message: "late is 12 min behind." }],
  });
  const metrics = await app.ok("GET", "/metrics");
  expect(metrics).toMatch(/behind_seconds{target_key="global\|late"} 7\d\d/);
  expect(metrics).toContain('behind_seconds{target_key="global|paused"} 0');
});

test("a target that is disabled or switched off counts neither as down nor as healthy", async () => {
  const app = await startOutbox([target("down"), target("disabled"), target("off", { enabled: false })]);
  await app.setLane("down", openBreaker());
  await app.seed([{ lane: "down" }]);
  await app.setLane("disabled", { ...openBreaker(), state: "disabled" });
  await app.setLane("off", { ...openBreaker(), last_attempt_at: ago(1) });
  expect((await app.ok("GET", "/api/status")).targets).toMatchObject({ total: 3, down: 1, healthy: 0, disabled: 1 });
  expect((await app.ok("GET", "/api/targets?health=down")).items).toMatchObject([{ name: "down" }]);
  expect((await app.ok("GET", "/metrics")).match(/^tierhook_target_down.* 1$/gm)).toHaveLength(1);
});

test("a target that was down and has nothing left to send promises no probe, and asks for a test", async () => {
  const app = await startOutbox();
  await app.setLane("a", openBreaker());
  await app.seed([{}]);
  expect(await app.lane("a")).toMatchObject({ health: "down", hold: { kind: "breaker" } });
  await app.ok("POST", "/api/deliveries/discard", { filter: { state: "pending" } });
  await app.runJobs();
  expect(await app.lane("a")).toMatchObject({
    health: "degraded",
    reason: { next_step: "Send it a test to see whether it is back." },
    hold: null,
    next_probe_at: null,
  });
  await noteTest(app.sql, await app.laneId("a"), {});
  expect(await app.lane("a")).toMatchObject({ health: "healthy", reason: null });
});

test("a failed test counts until a test or a delivery gets through", async () => {
  const app = await startOutbox();
  const id = await app.laneId("a");
  for (const mend of [() => noteTest(app.sql, id, {}), () => app.sql("update lanes set last_delivered_at = now()")]) {
    await noteTest(app.sql, id, { category: "http_400", status: 401 });
    expect(await app.lane("a")).toMatchObject({
      health: "degraded",
      reason: { cause: "Its last test failed. The receiver did not accept the credentials (HTTP 401)." },
    });
    await mend();
    expect((await app.lane("a")).reason).toBeNull();
  }
});

test("a trouble counts from its first failed attempt, whatever has become of the delivery", async () => {
  const app = await startOutbox();
  const { failing_since, last_failure_category } = openBreaker();
  const history = JSON.stringify([{ attempt: 1, at: failing_since.getTime(), latency_ms: 1 }]);
  await app.setLane("a", { failing_since, last_failure_category });
  await app.seed([{ state: "dead_letter" }, { lane: "b", state: "retrying", last_attempt_at: ago(1), history }]);
  for (const name of ["a", "b"]) expect((await app.lane(name)).reason.since).toBe(failing_since.toISOString());
});

test("it says what holds each queue", async () => {
  const app = await startOutbox([
    target("asked"),
    target("strict", { ordered: true }),
    target("slow", { rate_limit_per_second: 1 / 3 }),
    target("free"),
  ]);
  await app.setLane("asked", { hold_until: ago(-60) });
  await app.setLane("free", { hold_until: ago(60) });
  const [head] = await app.seed([
    { lane: "strict", state: "retrying", due_at: ago(-60) },
    { lane: "slow", due_at: ago(5) },
  ]);
  expect((await app.lane("asked")).hold.kind).toBe("retry_after");
  expect((await app.lane("strict")).hold).toMatchObject({ kind: "ordered", delivery_id: head });
  expect((await app.lane("slow")).hold).toMatchObject({ kind: "rate_limit", message: "It sends at most one in 3 s." });
  expect((await app.lane("free")).hold).toBeNull();
});

test("a pause is taken off each delivery's age, as far as it sat through it", async () => {
  const app = await startOutbox();
  const path = `/api/targets/${await app.laneId("a")}`;
  const [id] = await app.seed([{ aged_from: ago(5000) }, { aged_from: ago(1000) }]);
  expect(await app.ok("PATCH", path, { state: "paused" })).toMatchObject({ state: "paused", hold: { kind: "paused" } });
  expect((await app.delivery(id)).next_attempt_at).toBeNull();
  await app.setLane("a", { paused_at: ago(3000) });
  await app.ok("PATCH", path, { state: "paused" });
  expect(await app.ok("PATCH", path, { state: "active" })).toMatchObject({ state: "active", paused_at: null });
  const ages = await app.sql(
    "select date_part('epoch', now() - with_pauses(aged_from, lane_id)) as age from waiting_deliveries order by slot",
  );
  expect(ages.map(({ age }) => age)).toEqual([expect.closeTo(2000, -2), expect.closeTo(0, -2)]);
  const audit = await app.sql("select action from audit_entries where subject = 'global|a' order by id");
  expect(audit.map(({ action }) => action)).toEqual(["target.pause", "target.resume"]);
});

test("an operator changes the state, on a managed level too, and nothing else", async () => {
  const app = await startOutbox();
  const path = `/api/targets/${await app.laneId("a")}`;
  const [id] = await app.seed([{}]);
  const operator = { token: await addToken(app, "operator") };
  await app.sql(
    "insert into managed_scopes values ('global'); update installation set config_version = config_version + 1",
  );
  expect((await app.call("PATCH", path, { state: "paused", url: "http://127.0.0.1:9/x" }, operator)).status).toBe(403);
  expect((await app.call("PATCH", path, { state: "paused", max_attempts: 1 })).status).toBe(409);
  expect(await app.lane("a")).toMatchObject({ state: "active", managed: true });
  expect((await app.ok("PATCH", path, { state: "disabled" }, operator)).state).toBe("disabled");
  expect(await app.delivery(id)).toMatchObject({ state: "dead_letter", category: "target_disabled" });
});

test("PATCH changes only the fields it names, and honours If-Match", async () => {
  const app = await startOutbox([target("a", { auth: { mode: "bearer", token: "hidden-token" } })]);
  const path = `/api/targets/${await app.laneId("a")}`;
  const read = { headers: { "if-match": (await app.call("GET", path)).headers.get("etag") } };
  const saved = await app.ok("PATCH", path, { max_attempts: 3, verify_tls: false }, read);
  expect(saved).toMatchObject({
    verify_tls: false,
    target: { max_attempts: 3, auth: { token: null, token_set: true } },
  });
  expect((await app.call("PATCH", path, { max_attempts: 4 }, read)).status).toBe(412);
  expect((await app.call("PATCH", path, { state: "paused" }, read)).status).toBe(412);
  expect((await app.call("DELETE", path, undefined, read)).status).toBe(412);
  for (const body of [{ scope: "pair:x" }, { state: "off" }, [], null]) {
    expect((await app.call("PATCH", path, body)).status).toBe(422);
  }
  const seen = await app.call("GET", path, undefined, { token: await addToken(app, "viewer") });
  expect(seen.text).not.toMatch(/hidden-token|:9\/a/);
});

test("rotation shows a new secret once, and says how long the old one signs", async () => {
  const app = await startOutbox([target("a", { signature: { scheme: "standard" } }), target("b")]);
  expect(await app.lane("a")).toMatchObject({ can_rotate: true, rotation_until: null });
  const { signing_secret } = await app.ok("POST", `/api/targets/${await app.laneId("a")}/rotate-secret`);
  expect(signing_secret).toMatch(/^whsec_/);
  const lane = await app.lane("a");
  expect(JSON.stringify(lane)).not.toContain(signing_secret);
  expect((Date.parse(lane.rotation_until) - Date.now()) / 3_600_000).toBeCloseTo(24, 1);
  expect((await app.lane("b")).can_rotate).toBe(false);
  expect((await app.call("POST", `/api/targets/${await app.laneId("b")}/rotate-secret`)).status).toBe(409);
});

test("it lists the scopes that use it, and shows TLS checks that any of them skips", async () => {
  const app = await startOutbox();
  for (const [uid, entry] of Object.entries({ on: { verify_tls: false }, off: { enabled: false } })) {
    await app.ok("POST", "/api/pairs", { uid, label: `Pair ${uid}`, local_path: `/${uid}` });
    await app.ok("PUT", `/api/pairs/${uid}/webhooks`, { targets: [{ name: "a", ...entry }] });
  }
  expect((await app.ok("GET", `/api/targets/${await app.laneId("a")}/scopes`)).items).toMatchObject([
    { scope: "global", overrides: [] },
    { scope: "pair:on", scope_label: "Pair on", overrides: ["verify_tls"] },
  ]);
  expect((await app.lane("a")).verify_tls).toBe(false);
});

test("outcomes and latency come per step, with no gaps", async () => {
  const app = await startOutbox();
  const lane_id = await app.laneId("a");
  const add = (span_seconds, stepsAgo, delivered, failed, ms) =>
    app.insert("lane_stats", {
      lane_id,
      span_seconds,
      bucket: new Date((Math.floor(Date.now() / 1000 / span_seconds) - stepsAgo) * span_seconds * 1000),
      delivered,
      failed,
      latency_sum_ms: ms * (delivered + failed),
      latency_counts: latencies(ms, delivered + failed),
    });
  await add(60, 3, 5, 1, 20);
  await add(3600, 2, 90, 0, 20);
  await add(3600, 5, 0, 10, 800);
  await add(3600, 50, 7, 0, 20);
  const series = (range) => app.ok("GET", `/api/targets/${lane_id}/series?range=${range}`);

  const hour = await series("1h");
  expect(hour.points).toHaveLength(60);
  expect(hour.points.filter(({ delivered }) => delivered)).toMatchObject([{ delivered: 5, failed: 1, mean_ms: 20 }]);
  expect((await series("24h")).total).toMatchObject({ delivered: 90, failed: 10, mean_ms: 98, p95_ms: 750 });
  expect((await series("7d")).total.delivered).toBe(97);
  const { last_day } = await app.lane("a");
  expect([last_day.delivered.length, last_day.p95_ms]).toEqual([24, 750]);
  expect(last_day.delivered.indexOf(90) - last_day.failed.indexOf(10)).toBe(3);
  expect((await app.lane("b")).last_day).toMatchObject({ delivered: Array(24).fill(0), p95_ms: null });
});

test("a percentile ends at the slowest try, or at the last bound where that is not known", () => {
  expect(percentile(latencies(15_000, 3), 0.95, 15_004)).toBeCloseTo(14_754, 0);
  expect(percentile(latencies(60_000, 3), 0.95, 60_000)).toBe(58_500);
  expect(percentile(latencies(99_000, 3), 0.95)).toBe(30_000);
});

test("an id that is not an id is a 404", async () => {
  const app = await startOutbox();
  for (const kind of ["targets", "deliveries", "jobs", "events"]) {
    for (const id of ["x", "0", "999", "9".repeat(30), "1-99999999999", "-1"]) {
      expect((await app.call("GET", `/api/${kind}/${id}`)).status, `${kind} ${id}`).toBe(404);
    }
  }
});

test("a target that was read can be saved back whole, with or without a change", async () => {
  const app = await startOutbox();
  const target = {
    name: "a",
    url: "http://127.0.0.1:9/",
    events: ["*"],
    auth: { mode: "bearer", token: "kept-token" },
  };
  await app.ok("PUT", "/api/webhooks", { targets: [target] });
  const [{ id }] = (await app.ok("GET", "/api/targets")).items;
  const read = await app.call("GET", `/api/targets/${id}`);

  const same = await app.call("PATCH", `/api/targets/${id}`, read.body);
  expect([same.status, same.headers.get("etag")]).toEqual([200, read.headers.get("etag")]);
  const changed = await app.ok("PATCH", `/api/targets/${id}`, { ...read.body, max_attempts: 2 });
  expect(changed.target).toEqual({ ...read.body.target, max_attempts: 2 });
  expect((await app.call("PATCH", `/api/targets/${id}`, { ...read.body, scope: "pair:x" })).status).toBe(422);
});
