import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { chmod, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";

const run = promisify(execFile);

export interface Cluster {
  /** Of the database `postgres`, as its superuser. */
  url: string;
  stop(): Promise<void>;
}

/** Runs the private cluster in `dataDir`, on a Unix socket only. `parameters` are `name=value` server settings. */
export async function startCluster(dataDir: string, parameters: string[] = []): Promise<Cluster> {
  const dir = join(dataDir, "postgres");
  const id = async (flag: string): Promise<number> => Number((await run("id", [flag, "postgres"])).stdout);
  const owner = process.getuid?.() === 0 ? { uid: await id("-u"), gid: await id("-g") } : undefined;
  const options = { ...owner, cwd: "/" };
  if (!existsSync(dir)) {
    await mkdir(dir, { recursive: true });
    await chmod(dataDir, 0o711);
    if (owner) await run("chown", ["postgres", dir]);
    await run("initdb", ["-D", dir, "-U", "tierhook", "-E", "UTF8", "--locale=C", "-A", "trust", "-N"], options);
  }
  const flags = ["listen_addresses=", `unix_socket_directories=${dir}`, ...parameters].map((item) => `-c ${item}`);
  await run("pg_ctl", ["start", "-D", dir, "-l", join(dir, "log"), "-o", flags.join(" ")], options);
  return {
    url: `postgresql://tierhook@localhost/postgres?host=${encodeURIComponent(dir)}`,
    stop: async () => void (await run("pg_ctl", ["stop", "-D", dir, "-m", "fast"], options)),
  };
}
