import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { chmodSync, closeSync, openSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { TierhookError } from "@/lib/base/errors";
import { findServers } from "./binaries";
import { clusterDir, hasCluster } from "./data-dir";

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

export function programsFor(dataDir: string, chosenBinDir: string | undefined): Programs {
  const binDir = matchingServer(dataDir, chosenBinDir);
  const owner = clusterOwner(dataDir);
  if (owner) handOver(dataDir, owner);
  // Under a folder that is closed to the owner, such as /root, the program is handed its folder already open.
  const shutOut = owner && spawnSync("test", ["-x", dataDir], owner).status !== 0;
  if (shutOut && process.platform !== "linux") {
    throw new TierhookError("cannot_start", `PostgreSQL's user cannot reach ${dataDir}. Run Tierhook as another user.`);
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

/** PostgreSQL refuses to run as root, so root runs it as the user who has the cluster, or as one made for the job. */
function clusterOwner(dataDir: string): Owner | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const existing = statSync(clusterDir(dataDir), { throwIfNoEntry: false });
  if (existing?.uid) return { uid: existing.uid, gid: existing.gid };
  for (const user of ["postgres", "nobody"]) {
    const id = (flag: string): number => Number(spawnSync("id", [flag, user], { encoding: "utf8" }).stdout);
    if (id("-u")) return { uid: id("-u"), gid: id("-g") };
  }
  throw new TierhookError("cannot_start", "There is no user postgres or nobody to run the database as. Add one.");
}

function handOver(dataDir: string, { uid, gid }: Owner): void {
  const found = statSync(dataDir);
  if (found.uid !== uid) chmodSync(dataDir, found.mode | 0o011);
  // A copy that root made of a data directory is root's.
  if (hasCluster(dataDir) && statSync(clusterDir(dataDir)).uid === 0) {
    spawnSync("chown", ["-R", `${uid}:${gid}`, clusterDir(dataDir)]);
  }
}

function matchingServer(dataDir: string, binDir: string | undefined): string {
  const servers = findServers(binDir);
  if (!servers[0]) {
    throw new TierhookError(
      "cannot_start",
      binDir
        ? `TIERHOOK_PG_BIN is ${binDir}, which does not hold initdb and postgres of PostgreSQL 14 or later.`
        : "PostgreSQL 14 or later was not found. Install it (apt-get install postgresql, brew install postgresql@17), " +
            "or set TIERHOOK_PG_BIN to its folder of programs, or DATABASE_URL to a server.",
    );
  }
  if (!hasCluster(dataDir)) return servers[0].binDir;
  const match = servers.find(({ major }) => major === versionOf(dataDir));
  if (match) return match.binDir;
  throw new TierhookError(
    "cannot_start",
    `${whyNoServer(dataDir, binDir)} Then \`tierhook backup\` and \`tierhook restore\` can move the data to another version.`,
  );
}

function versionOf(dataDir: string): number {
  return Number(readFileSync(join(clusterDir(dataDir), "PG_VERSION"), "utf8"));
}

/** Whether there is a PostgreSQL here, but not the one that made the cluster. */
export function lacksItsServer(dataDir: string, binDir: string | undefined): boolean {
  const servers = findServers(binDir);
  return servers.length > 0 && servers.every(({ major }) => major !== versionOf(dataDir));
}

export function whyNoServer(dataDir: string, binDir: string | undefined): string {
  const needed = versionOf(dataDir);
  return (
    `The database in ${dataDir} was made by PostgreSQL ${needed}, but the one found is ${findServers(binDir)[0]?.major}. ` +
    `Install PostgreSQL ${needed}, or set TIERHOOK_PG_BIN to its programs.`
  );
}
