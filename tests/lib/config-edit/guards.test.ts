import { expect, test } from "vitest";
import { startApp } from "@/tests/support/app";
import { ACCOUNT_BLOCK, pathsOf, startLevels, target, WORK } from "@/tests/support/levels";

async function startWithBus(fields = {}) {
  const app = await startLevels();
  await app.ok("PUT", "/api/webhooks", { targets: [target(fields)] });
  return { ...app, lane: `/api/targets/${(await app.ok("GET", "/api/targets")).items[0].id}` };
}

test("a target that points at this installation's ingest is refused wherever it is saved", async () => {
  const app = await startWithBus();
  for (const url of [`${app.url}/api/events`, `${app.url.replace("127.0.0.1", "localhost")}/api/events?x=1`]) {
    for (const [method, path, body] of [
      ["PUT", "/api/webhooks", { targets: [target({ url })] }],
      ["PUT", ACCOUNT_BLOCK, { targets: [{ name: "bus", url }] }],
      ["PATCH", app.lane, { url }],
      ["PUT", "/api/config", `[[webhooks.targets]]\nname = "bus"\nurl = "${url}"\nevents = "*"`],
    ]) {
      expect((await app.call(method, path, body)).body.detail).toContain("Tierhook itself");
    }
  }
  await app.ok("PATCH", app.lane, { url: `${(await startApp()).url}/api/events` });
});

test("an ETag that a proxy has altered still matches", async () => {
  const app = await startWithBus();
  for (const [method, path, body] of [
    ["PUT", "/api/webhooks", { targets: [target({ max_attempts: 2 })] }],
    ["PATCH", app.lane, { state: "paused" }],
    ["PATCH", app.lane, { max_attempts: 3 }],
    ["DELETE", app.lane],
    ["PUT", "/api/config", "[webhooks]\nenabled = false"],
  ]) {
    const etag = (await app.call("GET", path)).headers.get("etag");
    const send = (tag) => app.call(method, path, body, { headers: { "if-match": tag } });
    expect((await send('"other-gzip"')).status).toBe(412);
    expect((await send(`W/${etag.slice(0, -1)}-gzip"`)).status).toBeLessThan(300);
  }
  const { paths } = await app.ok("GET", "/api/openapi.json");
  expect(paths["/api/config"].put.parameters).toContainEqual(expect.objectContaining({ name: "If-Match" }));
});

test("a pair without an id gets the daemon's, and what can name nothing is refused", async () => {
  const app = await startLevels();
  const { uid } = await app.ok("POST", "/api/pairs", { account_id: WORK.email, local_path: "/srv/x" });
  const file = `[[sync.pairs]]\naccount_id = "${WORK.email}"\nlocal_path = "/srv/x"`;
  expect(await app.ok("PUT", "/api/config", file)).toMatchObject({ changed: false });
  expect(pathsOf(await app.call("POST", "/api/pairs", { account_id: WORK.email }))).toEqual(["local_path"]);
  expect(pathsOf(await app.call("PATCH", `/api/pairs/${uid}`, { account_id: "work" }))).toEqual(["account_id"]);
  expect(pathsOf(await app.call("POST", "/api/accounts", { ...WORK, email: "my work" }))).toEqual(["email"]);
});

test("the resolver says what keeps a chosen target from getting the event", async () => {
  const app = await startWithBus({ when: "data.phase == 'scan'" });
  const states = async () => {
    const explained = await app.ok("GET", "/api/webhooks/explain?scope=pair:a&event=sync.failed");
    const resolved = await app.ok("GET", "/api/webhooks/resolved?scope=pair:a");
    return [...explained.holds, ...resolved.holds].map(({ state }) => state);
  };
  expect(await states()).toEqual(["conditional", "conditional"]);
  await app.ok("PATCH", app.lane, { state: "paused" });
  expect(await states()).toEqual(["paused", "paused"]);
  await app.sql("insert into emergency_stops values ('account:gdrive:work@example.com', 'all', now(), 'test')");
  await app.sql("update installation set config_version = config_version + 1");
  expect(await states()).toEqual(["stopped", "stopped"]);
  await app.ok("PATCH", app.lane, { state: "disabled" });
  expect(await states()).toEqual(["disabled", "disabled"]);
});

test("activity of one account goes through that account's level", async () => {
  const app = await startWithBus({ events: ["activity.*"] });
  await app.ok("PUT", ACCOUNT_BLOCK, { enabled: false });
  const ids = [WORK.email, "other@example.com", null];
  await app.ok(
    "POST",
    "/api/events",
    ids.map((account_id) => ({ event: "activity.stopped", data: { account_id } })),
  );
  expect((await app.sql("select deliveries from events order by seq")).map((row) => row.deliveries)).toEqual([0, 1, 1]);
  expect((await app.ok("GET", "/api/accounts")).items).toHaveLength(1);
});
