import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startInstall } from "@/tests/support/start-install";

test("the demo is alive from its first moment, touches no real installation, and leaves nothing behind", async () => {
  const install = await startInstall();
  writeFileSync(join(install.root, ".env"), "DATABASE_URL=postgresql://localhost/real?host=/nowhere\n");
  const demo = await install.start("demo");
  await expect.poll(() => demo.stdout).toMatch(/Email +demo@example.com\n +Password +\w{12}\n/);

  const { items: lanes } = await install.ok("GET", "/api/targets");
  const lane = (name) => lanes.find((each) => each.name === name);
  expect(lanes.every(({ origin }) => origin.includes("://127.0.0.1:"))).toBe(true);
  expect(new Set(lanes.map(({ scope }) => scope.split(":")[0]))).toEqual(new Set(["global", "account", "pair"]));
  expect(["home-assistant", "team-chat", "backup-monitor"].map((name) => lane(name).health)).toEqual([
    "healthy",
    "degraded",
    "down",
  ]);
  expect(lane("team-chat").backlog.dead_letter).toBeGreaterThan(0);
  const { points } = await install.ok("GET", `/api/targets/${lane("log-archive").id}/series?range=7d`);
  expect(points.filter(({ delivered }) => delivered > 0).length).toBeGreaterThan(points.length * 0.9);

  expect((await install.ok("GET", "/api/refusals")).items).toMatchObject([{ token: "backup-script", code: "invalid" }]);

  const { items: sources } = await install.ok("GET", "/api/sources");
  expect(sources.map(({ counts }) => counts.accepted)).toEqual([1, 1, 3, 1, 4]);
  const states = async () => (await install.ok("GET", "/api/watches")).items.map(({ state }) => state);
  await expect.poll(states, { timeout: 60_000 }).toEqual(["up", "missed"]);

  const problems = async () => (await install.ok("GET", "/api/problems")).items;
  const like = (title, members) => expect.objectContaining({ title: expect.stringContaining(title), ...members });
  await expect
    .poll(problems, { timeout: 60_000 })
    .toEqual(
      expect.arrayContaining([
        like("", { source: "prometheus", level: "urgent", told: ["phone"] }),
        like("Printer", { acknowledged_at: expect.any(String) }),
        like("srv1", { muted_until: expect.any(String) }),
      ]),
    );

  const newest = async (name) => {
    const { items } = await install.ok("GET", `/api/deliveries?target=${lane(name).id}`);
    return install.ok("GET", `/api/deliveries/${items[0].id}`);
  };
  await expect
    .poll(() => newest("mail"), { timeout: 60_000 })
    .toMatchObject({ state: "delivered", history: [{ summary: { count: expect.any(Number) } }] });
  expect(await install.ok("POST", "/api/webhooks/test", { scope: "global", name: "mqtt-bus" })).toMatchObject({
    ok: true,
  });

  const delivered = async () => (await install.ok("GET", "/api/status")).totals.delivered;
  const before = await delivered();
  await expect.poll(delivered).toBeGreaterThan(before);

  const [, dataDir] = /TIERHOOK_DATA_DIR=(.+)/.exec(demo.stdout);
  expect(await demo.stop("SIGINT")).toBe(0);
  expect([existsSync(dataDir), existsSync(install.dataDir)]).toEqual([false, false]);
}, 120_000);
