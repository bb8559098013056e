import { expect, test } from "vitest";
import { VERSION } from "@/lib/base/version";
import { ago, openBreaker, startOutbox } from "@/tests/support/outbox";

const worker = (columns) => ({
  id: crypto.randomUUID(),
  host: "nas",
  pid: 7,
  version: VERSION,
  lease_until: ago(-60),
  ...columns,
});

test("all is well only with a live worker", async () => {
  const app = await startOutbox();
  await app.insert("workers", worker({ lease_until: ago(1) }));
  expect(await app.ok("GET", "/api/status")).toMatchObject({ workers: [], attention: [{ kind: "no_worker" }] });
  await app.insert("workers", worker({}));
  expect(await app.ok("GET", "/api/status")).toMatchObject({
    version: VERSION,
    workers: [{ host: "nas", pid: 7, missing_secrets: [] }],
    targets: { total: 2, idle: 2, down: 0 },
    backlog_oldest_seconds: 0,
    last_event_at: null,
    attention: [],
  });
});

test("admins can ask which workers lack a variable, and the status names no variables", async () => {
  const app = await startOutbox();
  await app.insert("workers", worker({ variables: JSON.stringify(["THERE"]) }));
  await app.insert("workers", worker({ host: "new" }));
  await app.insert("workers", worker({ host: "gone", variables: "[]", lease_until: ago(1) }));
  expect(await app.ok("POST", "/api/previews/variables", { names: ["THERE", "ABSENT"] })).toEqual({
    missing: [{ name: "ABSENT", hosts: ["nas"] }],
  });
  expect(JSON.stringify(await app.ok("GET", "/api/status"))).not.toContain("THERE");
});

test("what needs attention comes worst first", async () => {
  const app = await startOutbox();
  await app.insert(
    "workers",
    worker({ missing_secrets: JSON.stringify([{ target_key: "global|b", source: "NAS_KEY" }]) }),
  );
  await app.insert("managed_file", { path: "/etc/t.toml", read_at: new Date(), sealed_error: "x" });
  await app.setLane("a", openBreaker());
  await app.seed([{ due_at: ago(500) }, { lane: "b", state: "dead_letter" }], { type: "pair.added" });
  await app.ok("POST", "/api/emergency", { scope: "global", mode: "data" });

  const status = await app.ok("GET", "/api/status");
  expect(status.attention).toMatchObject([
    { kind: "emergency_stop" },
    { kind: "config_file" },
    { kind: "target_down", message: "a is down. The connection was refused.", target_id: await app.laneId("a") },
    { kind: "missing_secret", message: "b needs NAS_KEY, which a worker cannot read." },
    { kind: "dead_letters", message: "b has 1 dead letter." },
  ]);
  expect(status.totals).toEqual({ pending: 1, retrying: 0, delivered: 0, dead_letter: 1, discarded: 0 });
  expect(status.backlog_oldest_seconds).toBeCloseTo(500, -2);
  expect((await app.lane("b")).missing_secrets).toEqual(["NAS_KEY"]);
});
