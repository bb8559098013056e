import { execFileSync, spawn } from "node:child_process";
import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { examineDatabase } from "@/cli/doctor";
import { listen, withClient } from "@/lib/base/db/connection";
import { openDatabase } from "@/lib/base/db/database";
import { notify } from "@/lib/base/db/notify";
import { readSettings } from "@/lib/base/settings";
import { migrate } from "@/lib/install/migrate";
import { startApp } from "@/tests/support/app";
import { createDatabase } from "@/tests/support/database";
import { freePort } from "@/tests/support/processes";
import { tempDir } from "@/tests/support/temp-dir";

/** PgBouncer on loopback, before a database of the tests' cluster. Its certificate is self-signed, for another name. */
async function startPooler(settings) {
  const [dir, port] = [tempDir(), await freePort()];
  const { pathname, searchParams } = new URL(await createDatabase(inject("clusterUrl")));
  const certify = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=db -keyout key -out cert";
  execFileSync("openssl", certify.split(" "), { cwd: dir, stdio: "ignore" });
  for (const path of [dir, join(dir, "key")]) chmodSync(path, 0o755);
  const lines = [
    `[databases]\napp = host=${searchParams.get("host")} dbname=${pathname.slice(1)} user=tierhook\n[pgbouncer]`,
    `listen_addr = 127.0.0.1\nlisten_port = ${port}\nunix_socket_dir =\nauth_type = any`,
    "client_tls_key_file = key\nclient_tls_cert_file = cert",
    ...settings,
  ];
  writeFileSync(join(dir, "ini"), lines.join("\n"));
  // It refuses to be root, and only the cluster's own user may enter the folder of its socket.
  const user =
    process.getuid() === 0
      ? [
          "-u",
          execFileSync("stat", ["-c%U", searchParams.get("host")])
            .toString()
            .trim(),
        ]
      : [];
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const pooler = spawn("pgbouncer", [...user, "ini"], { cwd: dir, env, stdio: "ignore" });
  onTestFinished(() => void pooler.kill("SIGKILL"));
  const url = `postgresql://tierhook@127.0.0.1:${port}/app`;
  await expect.poll(() => withClient(url, (client) => client.query("select 1"))).toBeTruthy();
  return { url, cert: join(dir, "cert") };
}

const howItConnects = (url) =>
  withClient(url, async (client) => (client.connection.stream.encrypted ? "tls" : "plain")).catch(() => "refused");

test("sslmode means what it means to psql", async () => {
  const [secure, plain] = [await startPooler(["client_tls_sslmode = allow"]), await startPooler([])];
  for (const [query, withTls, without] of [
    ["sslmode=disable", "plain", "plain"],
    ["sslmode=prefer", "tls", "plain"],
    ["sslmode=require", "tls", "refused"],
    [`sslmode=require&sslrootcert=${plain.cert}`, "refused", "refused"],
    [`sslmode=verify-ca&sslrootcert=${secure.cert}`, "tls", "refused"],
    [`sslmode=verify-full&sslrootcert=${secure.cert}`, "refused", "refused"],
    ["sslmode=verify-full", "refused", "refused"],
  ]) {
    const results = await Promise.all([secure, plain].map(({ url }) => howItConnects(`${url}?${query}`)));
    expect(results, query).toEqual([withTls, without]);
  }
  expect(await howItConnects(inject("clusterUrl").replace("disable", "require"))).toBe("plain");

  const db = openDatabase(`${plain.url}?sslmode=prefer`);
  expect(await db.prisma.user.count().finally(() => db.close())).toBe(0);
});

test("doctor and the start refuse a pooler in transaction mode, and take one in session mode", async () => {
  const check = async (url) => (await examineDatabase(readSettings({ DATABASE_URL: url })))[0];
  const { url } = await startPooler(["pool_mode = transaction"]);
  expect(await check(url)).toMatchObject({ ok: false, finding: expect.stringContaining("transaction mode") });
  await expect(migrate(url)).rejects.toThrow("transaction mode");
  await expect(migrate((await startPooler(["pool_mode = session"])).url)).resolves.toBeUndefined();
});

test("hints are heard again after the connection is lost, and no longer once listening is stopped", async () => {
  const { ctx, sql } = await startApp();
  const LISTENERS =
    "from pg_stat_activity where datname = current_database() and state = 'idle' and query like 'listen %'";
  const listeners = async () => (await sql(`select pid ${LISTENERS}`)).map(({ pid }) => pid);
  const heard = [];
  const stop = listen(ctx.db.url, (hint) => heard.push(hint));
  await expect.poll(listeners).toHaveLength(1);

  const [{ pid }] = await sql(`select pid, pg_terminate_backend(pid) ${LISTENERS}`);
  await expect.poll(async () => (await listeners()).filter((other) => other !== pid)).toHaveLength(1);
  await notify(sql, "job");
  await expect.poll(() => heard).toEqual(["job"]);
  stop();
  await expect.poll(listeners).toEqual([]);
});
