// What a release stored opens in every later one. Each folder in tests/fixtures was written by its format's release:
// `database.sql` is its pg_dump, and `backup.tar.gz` its `tierhook backup` of the same moment.
import { readFileSync } from "node:fs";
import { expect, inject, test } from "vitest";
import { signInWithPassword } from "@/lib/access/sign-in";
import { withClient } from "@/lib/base/db/connection";
import { createKeyring } from "@/lib/base/keyring";
import { readSettings } from "@/lib/base/settings";
import { checkBackup } from "@/lib/install/backup/archive";
import { restoreBackup } from "@/lib/install/backup/restore";
import { migrate } from "@/lib/install/migrate";
import { startApp } from "@/tests/support/app";
import { createDatabase } from "@/tests/support/database";
import { startReceiver } from "@/tests/support/start-receiver";
import { tempDir } from "@/tests/support/temp-dir";
import { startTestWorker } from "@/tests/support/worker";

/** The port is inside the sealed blocks. */
const RECEIVER_PORT = 9900;

const LOADERS = {
  database: (url, folder) => withClient(url, (client) => client.query(readFileSync(`${folder}/database.sql`, "utf8"))),
  async backup(url, folder, key) {
    const backup = await checkBackup(`${folder}/backup.tar.gz`, () => {});
    expect(backup.key).toEqual(key);
    await restoreBackup(readSettings({ TIERHOOK_DATA_DIR: tempDir() }), url, backup, () => {});
  },
};

async function open(format, kind) {
  const key = Buffer.alloc(32, `format-${format}`);
  const DATABASE_URL = await createDatabase(inject("clusterUrl"), { template: "template0" });
  await LOADERS[kind](DATABASE_URL, `tests/fixtures/format-${format}`, key);
  await migrate(DATABASE_URL);
  const app = await startApp({ DATABASE_URL, TIERHOOK_RETENTION_DAYS: "36500" }, createKeyring(key));
  const listed = async (path, member) => (await app.ok("GET", path)).items.map((item) => item[member]).sort();
  const attempt = { email: "viewer@example.com", password: "correct horse battery staple", address: "::1" };
  expect(await signInWithPassword(app.ctx, attempt)).not.toBeNull();

  async function resumePaused() {
    const receiver = await startReceiver(undefined, RECEIVER_PORT);
    await startTestWorker(app);
    const paused = (await app.ok("GET", "/api/targets")).items.find(({ name }) => name === "paused");
    await app.ok("PATCH", `/api/targets/${paused.id}`, { state: "active" });
    return receiver;
  }
  return { app, listed, resumePaused };
}

test.each(Object.keys(LOADERS))("a %s of format 1 opens whole, and goes on sending", async (kind) => {
  const INGEST_TOKEN = "thk_RmHZae4aGXUox8sCI322Rw01P4MuDEdDCaSROU4YFtY";
  /** Of taxes-1.pdf, as receivers were told it then. */
  const PATH_HASH = "11c7f23b95b632d9ed07c815f2e01352ec3a5a6ae483aac893a617a76b6e885f";
  const { app, listed, resumePaused } = await open(1, kind);

  expect(await app.ok("GET", "/api/status")).toMatchObject({
    totals: { pending: 5, retrying: 1, delivered: 8, dead_letter: 5, discarded: 1 },
    emergency_stops: [{ scope: "account:nextcloud:no-email", mode: "data" }],
  });
  expect(await listed("/api/targets", "name")).toEqual(["bus", "failing", "paused", "phone", "refusing"]);
  expect(await listed("/api/dead-letters", "count")).toEqual([1, 1, 1, 1, 1]);
  expect(await listed("/api/accounts", "email")).toEqual(["no-email", "work@example.com"]);
  expect(await listed("/api/users", "role")).toEqual(["admin", "viewer"]);
  expect(await listed("/api/jobs", "state")).toEqual(["done"]);
  expect(await listed("/api/events", "event_id")).toHaveLength(8);
  expect(await listed("/api/audit", "action")).toContain("emergency.stop");

  // What was valid then can be saved again, though a new secret would have to be longer.
  await app.ok("PUT", "/api/webhooks", await app.ok("GET", "/api/webhooks"));
  await app.ok("PUT", "/api/config", await app.ok("GET", "/api/config"));

  const receiver = await resumePaused();
  const scope = { pair_id: "documents" };
  await app.ok("POST", "/api/events", { event: "file.moved", event_id: "new", scope }, { token: INGEST_TOKEN });

  await expect.poll(() => receiver.ids("/paused")).toEqual(["file-1", "file-2", "file-3", "blocked", "odd", "new"]);
  const [first, , , , odd] = receiver.requests.filter(({ path }) => path === "/paused");
  expect(first.json.data).toEqual({ size: 1, extension: ".pdf", path_sha256: PATH_HASH });
  expect(odd.text).toContain('{"n":9007199254740993,"s":"\\u0000\\té"}');
  await expect
    .poll(() => receiver.requests.find(({ path, id }) => path === "/bus" && id === "new")?.headers)
    .toMatchObject({
      authorization: "Bearer sealed-token",
      "x-tenant": "work",
      "webhook-signature": expect.any(String),
    });
});

/** These hold the same installation. The hashes are of its two paths, as receivers were told them then. */
const LATER_FORMATS = [
  {
    format: 2,
    ingestToken: "thk_x7NcsodRn4TiikrMCiR4jniHceUHmvd7OLNd_lgt-7k",
    sourcePath: "/in/5fe94ca3e2a0eb9dc4fd23a09eb427dd",
    lastPing: "2026-12-31T07:36:44.554Z",
    pathHashes: ["b86b6d6ad28f16e193b5ccd0d08a7e84", "0a61afa94fb9f255397b061f3d326682"],
    attempt: { at: "2026-12-31T07:36:42.361Z", latency_ms: 37 },
  },
  {
    format: 3,
    ingestToken: "thk_D0gFJvkNWHcxOWpY369uEtH_Hy__3bRXNyoEDBQYEZg",
    sourcePath: "/in/fddf6cf0fd096ba589aeeb7ce30c95c7",
    lastPing: "2026-12-31T10:38:17.947Z",
    pathHashes: ["d9be522191ae1782df5ab8433510e852", "9778859f7a4c755c39963373454ca53f"],
    attempt: { at: "2026-12-31T10:38:15.803Z", latency_ms: 31 },
  },
  {
    format: 4,
    ingestToken: "thk_l-aO8O9-CSZ3rT0s5kHoXqSVyu92abQDkbPyOob5EmE",
    sourcePath: "/in/4597978d827d563bbba32cbe28e7ae58",
    lastPing: "2026-12-31T14:48:17.684Z",
    pathHashes: ["76f92d0fd1e27ce5085bd9ffa86e3f09", "2becadb9951526a4b6c760f09d6e81af"],
    attempt: { at: "2026-12-31T14:48:15.524Z", latency_ms: 26 },
  },
].flatMap((stored) => Object.keys(LOADERS).map((kind) => ({ ...stored, kind })));

test.each(LATER_FORMATS)("a $kind of format $format opens whole, and goes on sending", async (stored) => {
  const { format, kind, ingestToken, sourcePath, lastPing, pathHashes, attempt } = stored;
  const { app, listed, resumePaused } = await open(format, kind);

  const { totals } = await app.ok("GET", "/api/status");
  expect(totals).toEqual({ pending: 7, retrying: 1, delivered: 7, dead_letter: 2, discarded: 0 });
  const targets = ["broker", "bus", "failing", "mail", "paused", "phone", "refusing"];
  expect(await listed("/api/targets", "name")).toEqual(targets);
  expect(await listed("/api/events", "event_id")).toHaveLength(7);
  expect(await listed("/api/refusals", "code")).toEqual(["malformed_body"]);
  expect(await app.ok("GET", "/api/sources/nas")).toMatchObject({ path: sourcePath, counts: { accepted: 3 } });
  expect((await app.ok("GET", "/api/watches")).items).toMatchObject([
    { name: "Nightly dump", cron: "30 2 * * *", time_zone: "Europe/Berlin", last_seen_at: lastPing },
  ]);
  expect(await app.ok("GET", "/api/events/blocked")).toMatchObject({ headline: { title: "40 files kept" } });
  expect(await app.ok("GET", "/api/deliveries/6-2")).toMatchObject({ target_name: "phone", held: "repeat" });
  expect((await app.ok("GET", "/api/deliveries/1-1")).history).toMatchObject([{ attempt: 1, status: 200, ...attempt }]);
  await app.ok("PUT", "/api/config", await app.ok("GET", "/api/config"));

  expect((await app.ok("GET", "/api/problems")).items).toEqual([]);
  // What is held would by now have expired.
  await app.sql("update waiting_deliveries set aged_from = now() where held is not null");

  const receiver = await resumePaused();
  await expect.poll(async () => (await app.ok("GET", "/api/deliveries/6-2")).state).toBe("delivered");
  await app.ok("POST", "/api/events", { event: "file.moved", event_id: "new" }, { token: ingestToken });
  await app.ok("POST", `${sourcePath}?event=disk`, { title: "Disk is cool" }, { token: null });

  await expect.poll(() => receiver.ids("/paused")).toEqual(["file-1", "file-2", "blocked", "new"]);
  // The second is of a pair that was deleted, whose settings still keep its paths back.
  const files = receiver.requests.filter(({ path }) => path === "/paused").slice(0, 2);
  expect(files.map(({ json }) => json.data.path_sha256.slice(0, 32))).toEqual(pathHashes);
  await expect
    .poll(() => receiver.requests.find(({ path, json }) => path === "/bus" && json.title === "Disk is cool")?.headers)
    .toMatchObject({ authorization: "Bearer sealed-token", "webhook-signature": expect.any(String) });
});

test.each(Object.keys(LOADERS))("a %s of format 5 opens whole, with its problems and what was told", async (kind) => {
  const [JOB_PATH, ACK_PATH] = ["/in/a29b6e58940130a3a5bad05e65ddbc76", "/ack/k-RLQtvmMWYIaNt4hyrm6xpu"];
  const { app, listed, resumePaused } = await open(5, kind);
  // As if it had been stored a moment ago.
  await app.sql(`update waiting_deliveries set aged_from = now(); update mutes set until = now() + interval '1 hour';
                 update problems set opened_at = now(), last_at = now(); update tellings set told_at = now();
                 update ack_links set expires_at = now() + interval '1 hour'; update watches set due_at = now() + interval '1 day'`);

  expect(await listed("/api/targets", "name")).toEqual(["mail", "paused", "phone"]);
  expect(await listed("/api/mutes", "text")).toEqual(["srv1"]);
  expect((await app.ok("GET", "/api/problems")).items).toMatchObject([
    { title: "raid urgent", count: 2, told: ["phone"], acknowledged_at: null },
    { title: "srv1 problem", told: [], muted_until: expect.any(String) },
    { source: "dump", message: "no space", acknowledged_at: expect.any(String) },
  ]);
  expect((await app.ok("GET", "/api/watches")).items).toMatchObject([{ cron: "30 2 * * *", job: { state: "failed" } }]);
  await app.ok("PUT", "/api/config", await app.ok("GET", "/api/config"));

  const receiver = await resumePaused();
  await expect.poll(() => receiver.ids("/paused")).toEqual(["raid-1", expect.any(String), "raid-2", "srv1"]);
  await app.sql("update problems set opened_at = now() - interval '1 hour'");
  await expect.poll(() => receiver.ids("/message?token=sealed-token")).toHaveLength(1);
  expect((await fetch(app.url + ACK_PATH, { method: "POST" })).status).toBe(200);
  await fetch(app.url + JOB_PATH);
  await expect
    .poll(() => receiver.requests.filter(({ path }) => path === "/").map(({ json }) => json.title))
    .toEqual(["dump ran"]);
});
