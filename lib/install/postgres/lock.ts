import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readdir, rm } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { makeDataDir, socketDir } from "./data-dir";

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
