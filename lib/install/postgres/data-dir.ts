import { hash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { access, chmod, chown, constants, lstat, mkdir, readdir, realpath, rm } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { cannotStart, TierhookError } from "@/lib/base/errors";
import { exists } from "@/lib/base/files";

/** A socket's path has 103 bytes on macOS and 107 on Linux, and the file's own name takes 14. */
const LONGEST_SOCKET_DIR = 89;

/** The cluster is gone, or will not run. A backup may be the only way on. */
export class BrokenCluster extends TierhookError {
  constructor(message: string) {
    super("cannot_start", message);
  }
}

export async function makeDataDir(dataDir: string): Promise<void> {
  try {
    await mkdir(dataDir, { recursive: true, mode: 0o700 });
    await access(dataDir, constants.W_OK);
  } catch (error) {
    throw cannotStart(
      `Cannot write to the data directory ${dataDir} (${(error as NodeJS.ErrnoException).code}). ` +
        "Set TIERHOOK_DATA_DIR to a folder that this user may write to.",
    );
  }
}

export function clusterDir(dataDir: string): string {
  return join(dataDir, "postgres");
}

/** False too when this user may not look. */
export function hasCluster(dataDir: string): Promise<boolean> {
  return exists(join(clusterDir(dataDir), "PG_VERSION")).catch(({ code }) => code !== "EACCES");
}

/** A short name for a folder. Give it the real path, so that it is the same by whichever link the folder is reached. */
export function fingerprint(realDir: string): string {
  return `tierhook-${hash("sha256", realDir).slice(0, 16)}`;
}

/**
 * Where the sockets that belong to `dir` are: in it, unless its path is too long or has a character that
 * PostgreSQL reads as syntax. Then they get a private folder in /tmp, the same for every process.
 */
export async function socketDir(dir: string): Promise<string> {
  const real = await realpath(dir);
  if (Buffer.byteLength(real) <= LONGEST_SOCKET_DIR && !/[,"]/.test(real)) return real;
  const short = join("/tmp", fingerprint(real));
  const owner = await lstat(real);
  const self = process.getuid?.();
  if ((await mkdir(short, { recursive: true, mode: 0o700 })) && self === 0) await chown(short, owner.uid, owner.gid);
  const found = await lstat(short);
  if (!found.isDirectory() || ![owner.uid, self].includes(found.uid)) {
    throw cannotStart(`${short} is for Tierhook's sockets, but is another user's. Remove it.`);
  }
  await chmod(short, 0o700);
  return short;
}

/**
 * Takes the data directory for this process, or answers null when another has it. The lock is a listening
 * socket: unlike a pid in a file, it dies with its process. Each contender listens first and looks for the
 * others second, so two can never both win.
 */
export async function lockDataDir(dataDir: string): Promise<{ release(): void } | null> {
  await makeDataDir(dataDir);
  const dir = await socketDir(dataDir);
  const mine = `${randomBytes(4).toString("hex")}.lock`;
  const server = createServer((socket) => socket.destroy());
  // Open to all, so that a lock which root left behind can be told from a live one by the folder's owner.
  await once(server.listen({ path: join(dir, mine), writableAll: true }).unref(), "listening");
  const others = (await readdir(dir)).filter((name) => /^[0-9a-f]{8}\.lock$/.test(name) && name !== mine);
  for (const path of others.map((name) => join(dir, name))) {
    if (await isListening(path)) {
      server.close();
      return null;
    }
    await rm(path, { force: true });
  }
  return { release: () => void server.close() };
}

async function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  return once(socket, "connect")
    .then(
      () => true,
      ({ code }) => code !== "ECONNREFUSED" && code !== "ENOENT",
    )
    .finally(() => socket.destroy());
}
