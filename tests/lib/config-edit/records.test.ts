import { expect, test } from "vitest";
import { MOST_RECORDS } from "@/lib/config/configuration";
import { remember, unknownIn } from "@/lib/ingest/discover";
import { currentConfiguration } from "@/lib/routing/current";
import { ACCOUNT, ACCOUNT_BLOCK, configurationOf, startLevels, target, WORK } from "@/tests/support/levels";

const OTHER = { provider: "gdrive", email: "other@example.com" };
const sighting = (pair, account, rest = {}) => ({ type: "sync.failed", subject: { pair, account }, ...rest });

/** Does what ingest does, and checks that once is enough. */
async function see(app, ...sightings) {
  const news = unknownIn(await currentConfiguration(app.ctx), sightings);
  if (news.length > 0) await app.ctx.db.transaction((tx) => remember(tx, news));
  expect(unknownIn(await currentConfiguration(app.ctx), sightings)).toEqual([]);
}

test("what exists cannot be created again, in any letter case", async () => {
  const app = await startLevels();
  for (const [path, body] of [
    ["/api/accounts", { ...WORK, email: "WORK@example.com" }],
    ["/api/pairs", { uid: "a" }],
    ["/api/event-types", { type: "sync.failed" }],
  ]) {
    expect((await app.call("POST", path, body)).body).toMatchObject({ status: 409, code: "already_exists" });
  }
  expect((await app.call("POST", "/api/accounts", { ...WORK, provider: "box" })).status).toBe(201);
});

test("a new pair gets a random uid, and the lists page newest first", async () => {
  const app = await startLevels();
  const { uid } = await app.ok("POST", "/api/pairs", { label: "New" });
  expect(uid).toMatch(/^[0-9a-f-]{14}4[0-9a-f-]{21}$/);
  const first = await app.ok("GET", "/api/pairs?limit=2");
  await app.ok("DELETE", "/api/pairs/b");
  const second = await app.ok("GET", `/api/pairs?limit=2&cursor=${first.next_cursor}`);
  expect([...first.items, ...second.items].map((pair) => pair.uid)).toEqual([uid, "b", "a"]);
  expect(second.next_cursor).toBeNull();
  expect((await app.call("GET", "/api/accounts?cursor=x")).status).toBe(422);
});

test("ingest's discoveries are listed, and creating them adopts them", async () => {
  const app = await startLevels();
  const said = { type: "order.created", pair_label: "Me\u0000dia\ud83d", local_path: "/srv/media" };
  await see(app, sighting("nas/media", OTHER, { ...said, pair_label: "earlier" }), sighting("nas/media", OTHER, said));
  expect(await app.ok("GET", "/api/pairs/nas%2Fmedia")).toMatchObject({
    label: "Me\uFFFDdia\uFFFD",
    account_scope: "account:gdrive:other@example.com",
    discovered: true,
  });
  expect((await app.ok("GET", "/api/event-types")).items.at(-1)).toMatchObject({ type: said.type, origin: "seen" });
  await app.ok("PUT", "/api/webhooks", { targets: [target({ events: ["order.*"] })] });

  expect(await app.ok("POST", "/api/accounts", OTHER)).toMatchObject({ discovered: false });
  expect(await app.ok("POST", "/api/event-types", { type: said.type })).toMatchObject({ origin: "added" });
  expect(await app.ok("POST", "/api/pairs", { uid: "nas/media", label: "Media" })).toMatchObject({
    label: "Media",
    local_path: "/srv/media",
    discovered: false,
  });
});

test("an event never changes a person's pair: a mismatch is a warning until the pair is edited", async () => {
  const app = await startLevels();
  const before = await app.ok("GET", "/api/pairs/a");
  await see(app, sighting("a", OTHER, { pair_label: "renamed" }), sighting("b", { ...WORK, provider: "box" }));
  const warnings = [expect.stringContaining("account:gdrive:other@example.com")];
  expect(await app.ok("GET", "/api/pairs/a")).toEqual({ ...before, warnings });
  expect(await app.ok("GET", "/api/pairs/a/webhooks/resolved")).toMatchObject({ warnings });
  expect(await app.ok("GET", "/api/pairs/b")).toMatchObject({ account_scope: ACCOUNT, warnings: [] });
  expect(await app.ok("PATCH", "/api/pairs/a", { account_id: OTHER.email })).toMatchObject({ warnings: [] });
});

test("a discovered pair follows its events, starting with the one that moves it, until its account has settings", async () => {
  const app = await startLevels();
  await app.ok("PUT", ACCOUNT_BLOCK, { targets: [target({ define: true })] });
  const deliveries = [];
  for (const [account, settled] of [
    [OTHER, { account_id: OTHER.email }],
    [WORK, { account_scope: ACCOUNT }],
    [OTHER, { account_scope: ACCOUNT, warnings: [expect.any(String)] }],
  ]) {
    const event = { event: "sync.failed", scope: { pair_id: "new", account } };
    deliveries.push((await app.ok("POST", "/api/events", event)).deliveries);
    await expect.poll(async () => (await app.call("GET", "/api/pairs/new")).body).toMatchObject(settled);
  }
  expect(deliveries).toEqual([0, 1, 1]);
});

test("past the limit, new pairs are no longer recorded", () => {
  const pairs = Array.from({ length: MOST_RECORDS }, (_, index) => ({ uid: `p${index}` }));
  const sightings = [sighting("one-more", WORK)];
  expect(unknownIn(configurationOf({}, { pairs: pairs.slice(1) }), sightings)).toEqual(sightings);
  expect(unknownIn(configurationOf({}, { pairs }), sightings)).toEqual([]);
});

test("a deleted account or pair takes its targets along, once nothing depends on them", async () => {
  const app = await startLevels();
  await app.ok("PUT", ACCOUNT_BLOCK, { targets: [target({ define: true })] });
  await app.ok("PUT", "/api/pairs/a/webhooks", { targets: [{ name: "bus", max_attempts: 1 }] });
  await app.ok("PUT", "/api/pairs/b/webhooks", { targets: [target({ name: "own", define: true })] });
  const account = "/api/accounts?provider=gdrive&email=work@example.com";
  for (const refused of [
    await app.call("DELETE", account),
    await app.call("PATCH", "/api/pairs/a", { account_id: "" }),
  ]) {
    expect(refused.body).toMatchObject({ status: 422, dependants: [{ scope: "pair:a", name: "bus" }] });
  }

  expect((await app.call("DELETE", `${account}&remove_dependants=true`)).status).toBe(204);
  expect((await app.call("DELETE", "/api/pairs/b")).status).toBe(204);
  expect((await app.call("DELETE", account)).status).toBe(404);
  expect(await app.sql("table blocks")).toEqual([]);
  expect(await app.sql("select removed_at is not null as removed from lanes")).toEqual(
    Array(2).fill({ removed: true }),
  );
  expect((await app.ok("GET", "/api/pairs")).items).toMatchObject([{ uid: "a", account_scope: null }]);
});

test("one call gives the whole tree", async () => {
  const app = await startLevels();
  await app.ok("PUT", "/api/webhooks", { targets: [target()] });
  await app.ok("PUT", ACCOUNT_BLOCK, { enabled: false });
  await app.ok("PUT", "/api/pairs/a/webhooks", { enabled: true });
  expect(await app.ok("GET", "/api/scopes")).toMatchObject({
    global: { own_targets: 1, firing_targets: 1 },
    accounts: [{ scope: ACCOUNT, has_block: true, disabled_at: ACCOUNT }],
    pairs: [
      { uid: "a", account_scope: ACCOUNT, has_block: true, firing_targets: 1, disabled_at: null },
      { uid: "b", has_block: false, firing_targets: 0, disabled_at: ACCOUNT },
    ],
    managed_file: null,
  });
});

test("a pair can be sent back as it was read, but its uid cannot change", async () => {
  const app = await startLevels();
  const pair = await app.ok("GET", "/api/pairs/a");
  expect(await app.ok("PATCH", "/api/pairs/a", pair)).toEqual(pair);
  expect((await app.ok("GET", "/api/audit")).items[0].action).toBe("pair.create");
  expect(await app.ok("PATCH", "/api/pairs/a", { ...pair, label: "Taxes", discovered: true })).toMatchObject({
    title: "Taxes",
    discovered: false,
  });
  expect((await app.call("PATCH", "/api/pairs/a", { uid: "b" })).body.errors).toMatchObject([{ path: "uid" }]);
});

test("every route's refusal names the field and says what to do", async () => {
  const app = await startLevels();
  expect((await app.call("POST", "/api/accounts", { provider: "box", emial: "a@b" })).body.errors).toEqual([
    { path: "email", message: "This is required. Set it." },
    { path: "emial", message: 'Unknown field. Did you mean "email"?' },
  ]);
  expect((await app.call("GET", "/api/pairs?limit=1001")).body.detail).toBe("limit: Use at most 1000.");
});

test("a pair that every event describes differently is revised once, and what is new is still recorded at once", async () => {
  const app = await startLevels();
  const post = (scope) => app.ok("POST", "/api/events", { event: "sync.failed", scope: { pair_id: "new", ...scope } });
  const shows = (fields) =>
    expect.poll(async () => (await app.call("GET", "/api/pairs/new")).body).toMatchObject(fields);
  const version = async () => (await app.sql("select config_version from installation"))[0].config_version;
  for (const pair_label of ["first", "second"]) {
    await post({ pair_label, local_path: "/0", account: OTHER });
    await shows({ label: pair_label });
  }
  const before = await version();
  for (let n = 1; n <= 10; n++)
    await post({ pair_label: `run ${n}`, local_path: `/${n}`, account: n % 2 ? WORK : OTHER });
  expect(await version()).toBe(before);
  await post({ remote_folder_id: "root" });
  await shows({ remote_folder_id: "root" });
});
