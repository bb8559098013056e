// What a release stored opens in every later one. Each folder in tests/fixtures was written by its format's release:
// `database.sql` is its pg_dump, and `backup.tar.gz` its `tierhook backup` of the same moment.
import { readFileSync } from "node:fs";
import { expect, inject, test } from "vitest";
import { signInWithPassword } from "@/lib/access/sign-in";
import { withClient } from "@/lib/base/db/with-client";
import { createKeyring } from "@/lib/base/keyring";
import { readSettings } from "@/lib/base/settings";
import { checkBackup, restoreBackup } from "@/lib/install/backup/restore";
import { migrate } from "@/lib/install/migrate";
import { startApp } from "@/tests/support/app";
import { createDatabase } from "@/tests/support/database";
import { startReceiver } from "@/tests/support/start-receiver";
import { tempDir } from "@/tests/support/temp-dir";
import { startTestWorker } from "@/tests/support/worker";

const FORMAT_1 = "tests/fixtures/format-1";
const KEY = Buffer.alloc(32, "format-1");
const INGEST_TOKEN = "thk_RmHZae4aGXUox8sCI322Rw01P4MuDEdDCaSROU4YFtY";
/** Of taxes-1.pdf, as receivers were told it then. */
const PATH_HASH = "11c7f23b95b632d9ed07c815f2e01352ec3a5a6ae483aac893a617a76b6e885f";
/** The port is inside the sealed blocks. */
const RECEIVER_PORT = 9900;

const LOADERS = {
  database: (url) => withClient(url, (client) => client.query(readFileSync(`${FORMAT_1}/database.sql`, "utf8"))),
  async backup(url) {
    const backup = await checkBackup(`${FORMAT_1}/backup.tar.gz`, () => {});
    expect(backup.key).toEqual(KEY);
    await restoreBackup(readSettings({ TIERHOOK_DATA_DIR: tempDir() }), url, backup, () => {});
  },
};

test.each(Object.keys(LOADERS))("a %s of format 1 opens whole, and goes on sending", async (kind) => {
  const DATABASE_URL = await createDatabase(inject("clusterUrl"), { template: "template0" });
  await LOADERS[kind](DATABASE_URL);
  await migrate(DATABASE_URL);
  const app = await startApp({ DATABASE_URL, TIERHOOK_RETENTION_DAYS: "36500" }, createKeyring(KEY));
  const listed = async (path, member) => (await app.ok("GET", path)).items.map((item) => item[member]).sort();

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
  const attempt = { email: "viewer@example.com", password: "correct horse battery staple", address: "::1" };
  expect(await signInWithPassword(app.ctx, attempt)).not.toBeNull();

  // What was valid then can be saved again, though a new secret would have to be longer.
  await app.ok("PUT", "/api/webhooks", await app.ok("GET", "/api/webhooks"));
  await app.ok("PUT", "/api/config", await app.ok("GET", "/api/config"));

  await startTestWorker(app);
  const receiver = await startReceiver(undefined, RECEIVER_PORT);
  const paused = (await app.ok("GET", "/api/targets")).items.find(({ state }) => state === "paused");
  await app.ok("PATCH", `/api/targets/${paused.id}`, { state: "active" });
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
