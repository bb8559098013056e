import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFile, chown, mkdtemp, rm } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { withClient } from "@/lib/base/db/connection";
import { findServers } from "@/lib/install/postgres/binaries";
import { programsFor } from "@/lib/install/postgres/programs";
import { listProcesses, waitFor } from "../support/processes";

/** A primary behind one loopback address, which `failOver` hands to a synchronous standby. */
export async function startReplicated() {
  const root = await mkdtemp(join(tmpdir(), "tierhook-standby-"));
  const { owner } = await programsFor(root, process.env.TIERHOOK_PG_BIN);
  if (owner) await chown(root, owner.uid, owner.gid);
  const program = (name) => join(findServers(process.env.TIERHOOK_PG_BIN)[0].binDir, name);
  const run = (name, ...args) => promisify(execFile)(program(name), args, { ...owner, cwd: root });
  const servers = new Set<{ kill(): Promise<void> }>();

  async function start(dir) {
    const child = spawn(program("postgres"), ["-D", dir, "-k", dir], { ...owner, cwd: root, stdio: "ignore" });
    const exited = once(child, "exit");
    const url = `postgresql://tierhook@localhost:5432/postgres?sslmode=disable&host=${encodeURIComponent(dir)}`;
    const server = {
      dir,
      sql: (text, values?) => withClient(url, async (client) => (await client.query(text, values)).rows),
      async kill() {
        servers.delete(server);
        child.kill("SIGSTOP");
        for (const { pid, parent } of listProcesses()) if (parent === child.pid) process.kill(pid, "SIGKILL");
        child.kill("SIGKILL");
        await exited;
      },
    };
    servers.add(server);
    await waitFor(() => server.sql("select"), "PostgreSQL to start");
    return server;
  }

  let count = 0;
  const first = join(root, "0");
  await run("initdb", "-D", first, "--username=tierhook", "--encoding=UTF8", "--locale=C", "--auth=trust", "--no-sync");
  await appendFile(join(first, "postgresql.conf"), "listen_addresses = ''\nport = 5432\nwal_keep_size = 64MB\n");
  let primary = await start(first);

  const relay = createServer((client) => {
    const server = connect(join(primary.dir, ".s.PGSQL.5432"));
    client.setNoDelay().pipe(server).pipe(client);
    client.on("error", () => {}).on("close", () => server.destroy());
    server.on("error", () => {}).on("close", () => client.destroy());
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");

  return {
    url: `postgresql://tierhook@127.0.0.1:${relay.address().port}/postgres?sslmode=disable`,
    sql: (text, values?) => primary.sql(text, values),

    /** Copies the primary. From then on, a commit waits until the copy has it too. */
    async addStandby() {
      const dir = join(root, String(++count));
      await run("pg_basebackup", "-D", dir, "-h", primary.dir, "-p5432", "-Utierhook", "-R", "-N", "--checkpoint=fast");
      await rm(join(dir, ".s.PGSQL.5432.lock"), { force: true });
      const standby = await start(dir);
      await primary.sql("alter system set synchronous_standby_names = '*'");
      await primary.sql("select pg_reload_conf()");
      const synchronous = "select from pg_stat_replication where sync_state = 'sync' and state = 'streaming'";
      await waitFor(async () => (await primary.sql(synchronous)).length > 0, "the standby to be synchronous");
      return standby;
    },

    /** The address moves first, so that Tierhook also meets a server that is still read-only. */
    async failOver(standby, whileReadOnly) {
      const old = primary;
      await old.kill();
      primary = standby;
      await whileReadOnly();
      await standby.sql("select pg_promote()");
      await rm(old.dir, { recursive: true, force: true, maxRetries: 5 });
    },

    async close() {
      relay.close();
      for (const server of servers) await server.kill();
      await rm(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
