import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { statusSchema } from "@/lib/health/status/schemas";
import { startOutbox, target } from "@/tests/support/outbox";
import { tempDir } from "@/tests/support/temp-dir";

const page = readFileSync("docs/monitoring.md", "utf8");
const rules = readFileSync("docs/alerts.yml", "utf8");
const found = (text, pattern) => [...new Set([...text.matchAll(pattern)].map(([, name]) => name))].sort();

test("the page lists exactly the metrics that are served, and the rules use no other", async () => {
  const metrics = await (await startOutbox([target("a")])).ok("GET", "/metrics");
  const served = found(metrics, /^# TYPE (\w+)/gm);
  expect(found(page, /`(tierhook_\w+)`/g)).toEqual(served);
  expect(served).toEqual(expect.arrayContaining(found(rules, /(tierhook_\w+)/g)));
  expect(page).toContain(`A target has ${metrics.match(/target_key=/g).length} series`);
});

test("the page lists every kind of attention", () => {
  for (const kind of statusSchema.shape.attention.element.shape.kind.options) expect(page).toContain(`\`${kind}\``);
});

test("promtool accepts the metrics, the rules and the scrape configuration", async () => {
  const app = await startOutbox();
  await app.ok("POST", "/api/accounts", { provider: "gdrive", email: 'quo"te\\é@example.com' });
  const query = new URLSearchParams({ provider: "gdrive", email: 'quo"te\\é@example.com' });
  await app.ok("PUT", `/api/accounts/webhooks?${query}`, { targets: [target("a")] });
  const dir = tempDir();
  writeFileSync(join(dir, "prometheus.yml"), /```yaml\n(.*?)```/s.exec(page)[1]);
  writeFileSync(join(dir, "tierhook-token"), "token");

  const check = (args, input?) => execFileSync("promtool", ["check", ...args], { input, encoding: "utf8" });
  expect(check(["metrics"], await app.ok("GET", "/metrics"))).toBe("");
  expect(check(["rules", "docs/alerts.yml"])).toContain("SUCCESS");
  expect(check(["config", join(dir, "prometheus.yml")])).toContain("SUCCESS");
});
