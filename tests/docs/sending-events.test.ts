import { readFileSync } from "node:fs";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { withClient } from "@/lib/base/db/connection";
import { startRunning } from "@/tests/support/running";
import { hosted } from "@/tests/support/served";
import { runShellExamples } from "@/tests/support/shell-examples";

const page = readFileSync("docs/sending-events.md", "utf8");
const blocks = (language) =>
  [...page.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map(([, text]) => text);

test("the curl example gets the answer that is shown", async () => {
  const install = await hosted();
  await install.ok("PUT", "/api/webhooks", { targets: [{ name: "a", url: "http://127.0.0.1:1", events: ["*"] }] });
  const printed = await runShellExamples(page.replaceAll("http://nas.local:3000", install.url), install);
  expect(JSON.parse(printed)).toEqual(JSON.parse(blocks("json")[0]));

  await install.run(["emit", "disk.failed", "--alert", "sda", "--id", "one"]);
  expect((await install.call("GET", "/api/events/one")).text).toMatch(/alert\\?":\\?"sda/);
});

test("the daemon's block is TOML, and points at ingest", () => {
  expect(parse(blocks("toml")[0]).webhooks.targets).toMatchObject([
    { define: true, url: expect.stringMatching(/\/api\/events$/), auth: { mode: "bearer" } },
  ]);
});

test("the SQL examples deliver an event", async () => {
  const app = await startRunning();
  const [grants, transaction] = blocks("sql");
  await withClient(app.ctx.db.url, async (client) => {
    for (const statement of ["create role shop", grants, "set role shop", transaction]) await client.query(statement);
  });
  await expect
    .poll(() => app.receiver.requests.map(({ json }) => json))
    .toMatchObject([{ event: "order.paid", scope: { pair_id: "webshop" }, data: { order_id: 1042 } }]);
});
