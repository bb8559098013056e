import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { withClient } from "@/lib/base/db/connection";
import { CLI, createInstall } from "../support/processes";

/**
 * An installation whose data directory is a disk of its own. Root mounts one. Anyone else does so in a user namespace,
 * which Tierhook then joins, and which the test sees through /proc. `isSmall` is false where the system allows neither.
 */
export async function installOnSmallDisk(mebibytes, settings = {}) {
  const dir = mkdtempSync(join(tmpdir(), "tierhook-disk-"));
  const mount = ["mount", "-t", "tmpfs", "-o", `size=${mebibytes}m,mode=0711`, "tierhook", dir];
  const isRoot = process.getuid() === 0;
  const isMounted = isRoot && spawnSync(mount[0], mount.slice(1)).status === 0;
  const holder = isRoot ? undefined : await holdNamespace(mount);
  const enter = holder
    ? ["nsenter", `--target=${holder.pid}`, "--user", "--mount", "--preserve-credentials", "--wd=."]
    : [];
  const install = await createInstall({ TIERHOOK_DATA_DIR: dir, ...settings }, [...enter, process.execPath, CLI]);
  const seenAt = holder ? `/proc/${holder.pid}/root${dir}` : dir;
  const url = `postgresql://tierhook@localhost/postgres?sslmode=disable&host=${encodeURIComponent(`${seenAt}/postgres`)}`;

  return {
    ...install,
    isSmall: isMounted || Boolean(holder),
    /** The data directory, for this process. */
    seenAt,
    sql: (text, values?) => withClient(url, async (client) => (await client.query(text, values)).rows),
    /** Takes all the room there is, as another program would. */
    fill: () => spawnSync("dd", ["if=/dev/zero", `of=${seenAt}/filler`, "bs=1M", "oflag=append", "conv=notrunc"]),
    async close() {
      await install.close();
      if (isMounted) spawnSync("umount", ["--lazy", dir]);
      holder?.stdin.end();
      rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** A process that has run `mount` in a namespace of its own, and lives until its input ends. */
async function holdNamespace(mount) {
  const unshare = ["--user", "--map-current-user", "--keep-caps", "--mount"];
  const holder = spawn("unshare", [...unshare, "sh", "-c", '"$@" && echo && read line', "sh", ...mount]);
  const failed = once(holder, "exit").catch(() => {});
  return Promise.race([once(holder.stdout, "data").then(() => holder), failed.then(() => undefined)]);
}
