import { readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { expect, test } from "vitest";
import { readSettings } from "@/lib/base/settings";
import { startApp } from "@/tests/support/app";

const page = readFileSync("docs/security.md", "utf8");
const blocks = (language) =>
  [...page.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map(([, code]) => code);
const [oidc, egress] = blocks("ini").map((text) => parseEnv(text));

test("the example target can be imported", async () => {
  const app = await startApp();
  await app.ok("PUT", "/api/config", blocks("toml")[0]);
  const { targets } = await app.ok("GET", "/api/webhooks/resolved");
  expect(targets).toMatchObject([{ name: "backup-monitor", auth: { key_env: "MONITOR_JWT_KEY" } }]);
});

test("the single sign-on example is made of real settings", () => {
  expect(readSettings(oidc)).toMatchObject(oidc);
});

test("the egress example refuses what it does not list", async () => {
  const app = await startApp(egress);
  const save = (url) => app.call("PUT", "/api/webhooks", { targets: [{ name: "a", url, events: ["*"] }] });
  expect((await save("http://127.0.0.1:9/")).body.detail).toContain("TIERHOOK_REQUIRE_HTTPS");
  expect((await save("https://127.0.0.1:9/")).body.detail).toContain("TIERHOOK_EGRESS_HOSTS");
});
