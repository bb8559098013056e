import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { chmod, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { cannotStart } from "@/lib/base/errors";
import { findServers } from "./binaries";
import { BrokenCluster, clusterDir, hasCluster } from "./data-dir";

interface Owner {
  uid: number;
  gid: number;
}

/** PostgreSQL's programs, as this data directory needs them run. */
export interface Programs {
  owner: Owner | undefined;
  /** `argsFor` is given the path by which the program reaches `dir`. */
  run(program: "initdb" | "postgres", dir: string, argsFor: (path: string) => string[]): ChildProcess;
}

export async function programsFor(dataDir: string, chosenBinDir: string | undefined): Promise<Programs> {
  const binDir = await matchingServer(dataDir, chosenBinDir);
  const owner = await clusterOwner(dataDir);
  if (owner) await handOver(dataDir, owner);
  // Under a folder that is closed to the owner, such as /root, the program is handed its folder already open.
  const shutOut = owner && spawnSync("test", ["-x", dataDir], owner).status !== 0;
  if (shutOut && process.platform !== "linux") {
    throw cannotStart(`PostgreSQL's user cannot reach ${dataDir}. Run Tierhook as another user.`);
  }
  return {
    owner,
    run(program, dir, argsFor) {
      const opened = openSync(dir, "r");
      const child = spawn(join(binDir, program), argsFor(shutOut ? "/proc/self/fd/3" : dir), {
        ...owner,
        cwd: "/",
        // Neither Tierhook's secrets nor the user's PG* variables.
        env: { PATH: process.env.PATH, LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH, LC_ALL: "C" } as never,
        stdio: ["ignore", "ignore", "pipe", opened],
        // Out of reach of Ctrl-C: the database must outlast the processes that record their last work in it.
        detached: true,
      });
      closeSync(opened);
      return child;
    },
  };
}

/**
 * PostgreSQL refuses to run as root. So root runs it as the user who has the cluster or the data directory, or else as
 * one made for the job.
 */
async function clusterOwner(dataDir: string): Promise<Owner | undefined> {
  if (process.getuid?.() !== 0) return undefined;
  const existing = await stat(clusterDir(dataDir)).catch(() => undefined);
  if (existing?.uid) return { uid: existing.uid, gid: existing.gid };
  for (const user of [String((await stat(dataDir)).uid), "postgres", "nobody"]) {
    const id = (flag: string): number => Number(spawnSync("id", [flag, user], { encoding: "utf8" }).stdout);
    if (id("-u")) return { uid: id("-u"), gid: id("-g") };
  }
  throw cannotStart("There is no user postgres or nobody to run the database as. Add one.");
}

async function handOver(dataDir: string, { uid, gid }: Owner): Promise<void> {
  const found = await stat(dataDir);
  if (found.uid !== uid) await chmod(dataDir, found.mode | 0o011);
  // A copy that root made of a data directory is root's.
  if ((await hasCluster(dataDir)) && (await stat(clusterDir(dataDir))).uid === 0) {
    spawnSync("chown", ["-R", `${uid}:${gid}`, clusterDir(dataDir)]);
  }
}

async function matchingServer(dataDir: string, binDir: string | undefined): Promise<string> {
  const servers = findServers(binDir);
  if (!servers[0]) {
    throw cannotStart(
      binDir
        ? `TIERHOOK_PG_BIN is ${binDir}, which does not hold initdb and postgres of PostgreSQL 14 or later.`
        : "PostgreSQL 14 or later was not found. Install it (apt-get install postgresql, brew install postgresql@17), " +
            "or set TIERHOOK_PG_BIN to its folder of programs, or DATABASE_URL to a server.",
    );
  }
  if (!(await hasCluster(dataDir))) return servers[0].binDir;
  const needed = Number(await readFile(join(clusterDir(dataDir), "PG_VERSION"), "utf8"));
  const match = servers.find(({ major }) => major === needed);
  if (match) return match.binDir;
  throw new BrokenCluster(
    `The database in ${dataDir} was made by PostgreSQL ${needed}, but the one found is ${servers[0].major}. ` +
      `Install PostgreSQL ${needed}, or set TIERHOOK_PG_BIN to its programs.`,
  );
}
