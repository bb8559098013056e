import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { withClient } from "@/lib/base/db/connection";
import { PART_BYTES } from "@/lib/install/backup/archive";
import { clusterUrl, withDatabase } from "@/lib/install/postgres/start";
import { createDatabase } from "@/tests/support/database";
import { addTarget, installOnTestCluster, served } from "@/tests/support/served";
import { startInstall } from "@/tests/support/start-install";
import { startReceiver } from "@/tests/support/start-receiver";

/** A digest of every table's rows. */
function contents(url) {
  return withClient(url, async (client) => {
    await client.query("set timezone = 'UTC'");
    const tables = await client.query("select tablename from pg_tables where schemaname = 'tierhook'");
    const digests = {};
    // A running web process keeps writing the time to watch_clock.
    for (const { tablename } of tables.rows.filter((row) => !["migrations", "watch_clock"].includes(row.tablename))) {
      const digest = `md5(string_agg(t::text, '' order by t::text collate "C"))`;
      digests[tablename] = (await client.query(`select ${digest} from tierhook.${tablename} t`)).rows[0].md5;
    }
    return digests;
  });
}

test("a running installation moves to an empty data directory with nothing missing", async () => {
  const receiver = await startReceiver();
  const old = await installOnTestCluster({
    TIERHOOK_ADMIN_EMAIL: "me@example.com",
    TIERHOOK_ADMIN_PASSWORD: "a password",
  });
  await old.start("web");
  await addTarget(old, "hook", receiver.url, { auth: { mode: "bearer", token: "sealed-token" } });
  const { token } = await old.ok("POST", "/api/tokens", { name: "daemon", role: "ingest" });
  await old.ok(
    "POST",
    "/api/events",
    '{"event":"a.b","event_id":"odd","data":{"n":9007199254740993,"s":"\\u0000\\t\\\\."}}',
  );
  await old.ok("POST", "/api/events", {
    event: "a.b",
    event_id: "large",
    data: { text: "é".repeat(PART_BYTES * 0.6) },
  });

  const made = await old.run(["backup", "all.tar.gz", "--json"]);
  expect(made.stderr).toContain("Backing up");
  const { file, rows } = JSON.parse(made.stdout);
  expect(rows).toMatchObject({ events: 2, waiting_deliveries: 2, users: 1 });
  expect(statSync(file).mode & 0o777).toBe(0o600);

  const moved = await startInstall();
  expect(await moved.run(["restore", file])).toMatchObject({ code: 0, stdout: expect.stringContaining("2 events") });
  const settings = { TIERHOOK_DATA_DIR: moved.dataDir };
  expect(await withDatabase(settings, contents)).toEqual(await contents(old.env.DATABASE_URL));

  await moved.start("serve");
  await moved.ok("POST", "/api/events", { event: "a.b", event_id: "new" }, { token });
  await expect.poll(() => receiver.ids()).toEqual(["odd", "large", "new"]);
  expect(receiver.requests[0].text).toContain("9007199254740993");
  expect(receiver.requests[0].headers.authorization).toBe("Bearer sealed-token");
  await expect
    .poll(async () => (await moved.ok("GET", "/api/status")).totals)
    .toMatchObject({ pending: 0, delivered: 3 });

  const references = "select conname from pg_constraint where contype = 'f' order by 1";
  const referencesIn = async (url) => (await withClient(url, (client) => client.query(references))).rows;
  expect(await referencesIn(await clusterUrl(moved.dataDir))).toEqual(await referencesIn(old.env.DATABASE_URL));
  expect((await moved.run(["restore", file])).stderr).toContain("already an installation here");
});

test("a damaged backup, or a key in the way, is refused, and a good one can follow", async () => {
  const old = await served();
  const { file, bytes } = await old.json("backup", "all.tar.gz");
  expect(await old.refusal("backup", ".")).toContain("Name a file");
  expect(await old.refusal("backup", "absent/x")).toContain("does not exist");
  const wrongKey = { env: { TIERHOOK_SECRET_KEY: randomBytes(32).toString("base64") } };
  expect((await old.run(["backup", "useless.tar.gz"], wrongKey)).stderr).toContain("needs the key with the id");
  expect(readdirSync(old.root).sort()).toEqual(["all.tar.gz", "data"]);

  const DATABASE_URL = await createDatabase(inject("clusterUrl"), { template: "template0" });
  const empty = await installOnTestCluster({ DATABASE_URL });
  const whole = readFileSync(file);
  const flipped = Buffer.from(whole).fill(whole.at(-6) ^ 1, bytes - 6, bytes - 5);
  for (const damaged of [whole.subarray(0, bytes / 2), whole.subarray(0, -1), flipped, "", "[webhooks]"]) {
    writeFileSync(join(empty.root, "damaged"), damaged);
    expect(await empty.refusal("restore", "damaged")).toContain("cut short, damaged or not a Tierhook backup");
  }
  expect(await contents(DATABASE_URL)).toEqual({});
  expect(existsSync(empty.dataDir)).toBe(false);

  expect((await empty.run(["restore", file], wrongKey)).stderr).toContain("needs the key with the id");
  await empty.tierhook("restore", file);
});
