import { expect, test } from "vitest";
import { ACCOUNT, ACCOUNT_BLOCK, WORK } from "@/tests/support/levels";
import { startRunning } from "@/tests/support/running";

const PAIR_BLOCK = "/api/pairs/a/webhooks";
const ACCOUNT_RECORD = "/api/accounts?provider=gdrive&email=work@example.com";
const upload = (event_id, scope = { pair_id: "a", account: WORK }) => ({
  event: "file.uploaded",
  event_id,
  scope,
  data: { path: "taxes.pdf" },
});

async function start() {
  const app = await startRunning({ hook: {} }, { worker: false });
  await app.ok("POST", "/api/accounts", WORK);
  await app.ok("POST", "/api/pairs", { uid: "a", account_id: WORK.email });
  async function replayAll() {
    for (const { id } of (await app.ok("GET", "/api/deliveries?state=dead_letter")).items) {
      await app.call("POST", `/api/deliveries/${id}/replay`, {});
    }
  }
  const named = () => app.receiver.requests.map(({ text }) => text).filter((body) => body.includes("taxes.pdf"));
  return { ...app, replayAll, named: () => named().map((body) => JSON.parse(body).event_id) };
}

test.each([
  ["pair", PAIR_BLOCK, "/api/pairs/a"],
  ["account", ACCOUNT_BLOCK, ACCOUNT_RECORD],
])("a deleted %s keeps paths from its stored events, also once it is rediscovered", async (_kind, block, record) => {
  const app = await start();
  await app.ok("PUT", block, { defaults: { include_paths: false } });
  await app.post(upload("dead"));
  await app.ok("PUT", block, { enabled: true, defaults: { include_paths: false } });
  const { id } = await app.lane();
  for (const state of ["disabled", "active"]) await app.ok("PATCH", `/api/targets/${id}`, { state });
  await app.post([upload("waiting"), upload("unnamed", {})]);
  await app.ok("DELETE", record);
  await app.post(upload("later"));
  await app.replayAll();
  await app.startWorker();
  await app.reaches(Array(4).fill("delivered"));
  expect(app.named()).toEqual(["later"]);
  const { items } = await app.ok("GET", "/api/deliveries");
  const details = await Promise.all(items.map(({ id }) => app.ok("GET", `/api/deliveries/${id}`)));
  expect(details.filter(({ request }) => request.body.includes("taxes.pdf"))).toHaveLength(1);
});

test("what waited for a deleted pair's own URL goes to no other, until the pair has one again", async () => {
  const app = await start();
  const own = { targets: [{ name: "hook", url: `${app.receiver.url}/own` }] };
  await app.ok("PUT", PAIR_BLOCK, own);
  await app.post(upload("old"));
  expect((await app.ok("GET", "/api/scopes/deletion?scope=pair:a")).cautions).toEqual([
    '1 delivery waiting for "hook" will become a dead letter.',
  ]);
  await app.ok("DELETE", "/api/pairs/a");
  await app.post(upload("later"));
  await app.startWorker();
  await app.replayAll();
  await app.reaches(["dead_letter", "delivered"]);
  expect(app.named()).toEqual(["later"]);

  await app.ok("PUT", PAIR_BLOCK, own);
  await app.replayAll();
  await app.reaches(["delivered", "delivered"]);
  expect(app.receiver.requests.at(-1).path).toBe("/own");
});

test.each([
  ["x-tenant", { headers: { "X-Tenant": "Bearer work" } }],
  ["authorization", { auth: { mode: "bearer", token: "work" } }],
])("what waited to go with a deleted account's %s does not go without it", async (header, fields) => {
  const app = await start();
  const own = { targets: [{ name: "hook", ...fields }] };
  await app.ok("PUT", ACCOUNT_BLOCK, own);
  await app.post([upload("old"), upload("unrelated", {})]);
  expect((await app.ok("GET", `/api/scopes/deletion?scope=${ACCOUNT}`)).cautions).toContain(
    '1 delivery waiting for "hook" will become a dead letter.',
  );
  await app.ok("DELETE", ACCOUNT_RECORD);
  const [{ sealed }] = await app.sql("select sealed from deleted_levels");
  expect(app.ctx.keyring.open(sealed, ACCOUNT)).not.toContain("work");
  await app.startWorker();
  await app.reaches(["dead_letter", "delivered"]);

  await app.ok("POST", "/api/accounts", WORK);
  await app.ok("PUT", ACCOUNT_BLOCK, own);
  await app.replayAll();
  await app.reaches(["delivered", "delivered"]);
  expect(app.receiver.requests.map(({ headers }) => headers[header])).toEqual([undefined, "Bearer work"]);
});

test("the preview of a deletion says what later events will carry, and deletes nothing", async () => {
  const app = await start();
  await app.ok("PUT", ACCOUNT_BLOCK, { defaults: { include_paths: false } });
  const { effects } = await app.ok("GET", `/api/scopes/deletion?scope=${ACCOUNT}`);
  expect(effects).toMatchObject([
    {
      scopes: [{ scope: ACCOUNT }, { scope: "pair:a" }],
      targets: [{ name: "hook", fields: [{ field: "include_paths", before: false, after: true }] }],
    },
  ]);
  expect(await app.ok("GET", ACCOUNT_BLOCK)).toEqual({ defaults: { include_paths: false } });
});

test("each way to switch a target off counts the backlog that it costs first", async () => {
  const app = await start();
  await app.post([upload("1"), upload("2"), upload("3", { pair_id: "b" })]);
  const block = await app.ok("GET", "/api/webhooks");
  const edited = (fields) => ({ targets: [{ ...block.targets[0], ...fields }] });
  const cautions = async (path, body) =>
    (await app.ok("PUT", `${path}?dry_run=true`, body)).cautions.filter((caution) => caution.includes("waiting"));
  const costs = (count) => [`${count} deliveries waiting for "hook" will become dead letters.`];
  for (const body of [{}, { ...block, enabled: false }, edited({ enabled: false }), edited({ events: ["sync.*"] })]) {
    expect(await cautions("/api/webhooks", body)).toEqual(costs(3));
  }
  expect(await cautions("/api/config", "[webhooks]")).toEqual(costs(3));
  expect(await cautions(PAIR_BLOCK, { enabled: false })).toEqual(costs(2));
  expect(await cautions(PAIR_BLOCK, { targets: [{ name: "hook", url: `${app.receiver.url}/own` }] })).toEqual([]);
});
