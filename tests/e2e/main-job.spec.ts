import { generateKeyPairSync } from "node:crypto";
import { jwtVerify } from "jose";
import { EXAMPLE_EVENTS, EXAMPLE_TOML } from "../support/examples";
import { expect, SERVER_AWAY, test } from "./support/fixtures";
import { expectTotals, failOn, mend, postEvents, rowsOf } from "./support/scene";

const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const idsOfLines = (...lines) => lines.map((line) => JSON.parse(EXAMPLE_EVENTS[line - 1]).event_id);
const PHOTOS = JSON.parse(EXAMPLE_EVENTS[1]).scope;

test.use({
  ownProcesses: true,
  env: {
    CDS_OPS_TOKEN: "ops-token",
    NAS_KEY: "nas-key",
    CDS_AUDIT_KEY: privateKey.export({ type: "pkcs8", format: "pem" }),
  },
});

test("from an import to a replay, and through kill -9", async ({ page, install, receiver, expectedErrors }) => {
  test.slow();
  await page.goto("/");
  const requestsTo = (path) => receiver.requests.filter((request) => request.path === path);

  await test.step("signed in under another host name, over plain http", async () => {
    expect(await page.evaluate(() => [location.protocol, location.hostname, isSecureContext])).toEqual([
      "http:",
      "nas.test",
      false,
    ]);
    await expect(page.getByRole("button", { name: /admin@example.com/ })).toBeVisible();
  });

  await test.step("the daemon's configuration imports, and both pairs resolve", async () => {
    const toml = EXAMPLE_TOML.replaceAll("http://127.0.0.1:9900", receiver.url);
    await page.goto("/config?import=1");
    await page.getByLabel("Or paste the TOML").fill(toml);
    await page.getByRole("button", { name: "Show the changes" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Import", exact: true }).click();
    await expect(page.getByRole("dialog")).toBeHidden();

    await page.goto("/resolver");
    const row = (name) => rowsOf(page, "Targets, level by level").filter({ hasText: name });
    await page.getByRole("link", { name: "Level by level" }).click();
    await page.getByRole("treeitem", { name: /Documents/ }).click();
    await expect(row("home-assistant")).toContainText(/disabled at pair .*Documents/i);
    await expect(row("ops-bus").getByRole("cell").last()).toContainText("deletion.blocked");
    await expect(row("ops-bus").getByRole("cell").last()).not.toContainText("sync.completed");
    await expect(row("compliance")).toContainText(/AccountDefines it.*PairInheritsFires/);
    await expect(row("photo-indexer")).toBeVisible();

    await page.getByRole("treeitem", { name: /Photos/ }).click();
    await expect(row("photo-indexer")).toBeHidden();
    await expect(row("home-assistant")).not.toContainText(/disabled/i);
    await expect(row("ops-bus").getByRole("cell").last()).toContainText(
      /sync.completed.*sync.failed.*deletion.blocked/,
    );
    await expect(row("compliance")).toContainText(/AccountDefines it.*PairInheritsFires/);
  });

  await test.step("each receiver gets exactly its events, with its headers", async () => {
    for (const line of EXAMPLE_EVENTS) await install.ok("POST", "/api/events", line);
    await expectTotals(install, { delivered: 10, pending: 0, retrying: 0 });
    expect(receiver.ids("/ops").sort()).toEqual(idsOfLines(2, 3, 4, 9));
    expect(receiver.ids("/home").sort()).toEqual(idsOfLines(2, 5, 9));
    expect(receiver.ids("/audit").sort()).toEqual(idsOfLines(3, 8));
    expect(receiver.ids("/photos")).toEqual(idsOfLines(6));

    for (const { headers, json } of requestsTo("/ops")) {
      expect(headers.authorization).toBe("Bearer ops-token");
      expect(headers["x-cds-tenant"]).toBe(json.scope.account?.email === "work@example.com" ? "work" : undefined);
    }
    for (const { headers, id } of requestsTo("/audit")) {
      const token = await jwtVerify(headers.authorization.replace("Bearer ", ""), publicKey, {
        issuer: "cds",
        audience: "audit",
      });
      expect(token.payload.jti).toBe(id);
    }
    expect(requestsTo("/photos")[0].headers["x-api-key"]).toBe("nas-key");
    expect(requestsTo("/home").find(({ id }) => id === idsOfLines(5)[0]).json.data).not.toHaveProperty("path");
  });

  await test.step("what the events say is wrong stays open until it is closed", async () => {
    const { items } = await install.ok("GET", "/api/problems");
    expect(items.map(({ event }) => event)).toContain("deletion.blocked");
    for (const { id } of items) await install.ok("POST", `/api/problems/${id}/close`);
  });

  let missed = [];
  await test.step("a failing receiver's deliveries retry and die, and hold up no other", async () => {
    const { items } = await install.ok("GET", "/api/targets?q=ops-bus");
    await install.ok("PATCH", `/api/targets/${items[0].id}`, { breaker_threshold: 0, retry_base_seconds: 0.2 });
    mend(receiver);
    failOn(receiver, "/ops", 500);
    missed = await postEvents(install, 3, "missed", { scope: PHOTOS });

    await page.goto("/");
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(
      "1 target is down and 3 dead letters can be replayed.",
    );
    await expect(rowsOf(page, "Targets").first()).toContainText(/ops-bus.*Down.*HTTP 500/);
    expect(requestsTo("/ops")).toHaveLength(3 * 5);
    expect(receiver.ids("/home")).toEqual(missed);
    expect(requestsTo("/home").at(-1).at).toBeLessThan(requestsTo("/ops").at(-3).at);
  });

  await test.step("once it is mended, Replay brings the same events", async () => {
    mend(receiver);
    await page.getByRole("button", { name: "Replay what it missed" }).click();
    await page.getByRole("button", { name: "Replay 3 deliveries" }).click();
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("All is well.");
    await expect.poll(() => receiver.ids()).toEqual(missed);
  });

  await test.step("kill -9 in the middle of a backlog loses nothing", async () => {
    expectedErrors.push(SERVER_AWAY);
    mend(receiver);
    receiver.respond = () => (receiver.requests.length <= 100 ? 200 : undefined);
    const accepted = await postEvents(install, 200, "backlog", { scope: PHOTOS });
    await expect.poll(() => receiver.requests.length).toBeGreaterThan(100);
    await install.serve.killAll();
    await expect(page.getByText("Connection lost.")).toBeVisible();

    // The requests that hung were never taken, so they must come again.
    receiver.requests.length = 100;
    receiver.respond = () => 200;
    await install.start("serve");
    await expectTotals(install, { delivered: 10 + 6 + 400, pending: 0, retrying: 0, dead_letter: 0 });
    for (const path of ["/ops", "/home"]) expect(new Set(receiver.ids(path))).toEqual(new Set(accepted));
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("All is well.");
  });
});
