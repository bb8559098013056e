import { expect, test } from "./support/fixtures";
import { rowsOf } from "./support/scene";

test("a producer with a revoked token shows on Health and Events, until that is cleared", async ({ page, install }) => {
  await page.goto("/");
  const { id, token } = await install.ok("POST", "/api/tokens", { name: "daemon", role: "ingest" });
  await install.ok("DELETE", `/api/tokens/${id}`);
  await install.call("POST", "/api/events", { event: "sync.failed" }, { token });

  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Some events were refused.");
  await page.getByRole("link", { name: "See why" }).click();
  await expect(rowsOf(page, "Refused requests")).toHaveText([/daemon from 127.0.0.1.*revoked/]);
  expect((await install.run(["refusals", "list"])).stdout).toMatch(/1 +daemon +127.0.0.1 .*revoked/);

  const { path } = await install.ok("POST", "/api/sources", { name: "nas", kind: "generic" });
  for (const address of [path, `${path}0`]) await fetch(install.url + address);
  await expect(rowsOf(page, "Refused requests")).toHaveText([
    /Source nas from .*takes POST/,
    /daemon/,
    /Unknown sender/,
  ]);

  await page.getByRole("button", { name: "Clear all 3" }).click();
  await expect(rowsOf(page, "Refused requests")).toHaveCount(0);
  expect((await install.ok("GET", "/api/status")).attention).toEqual([]);
});
