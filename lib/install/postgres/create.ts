import { once } from "node:events";
import { appendFile, chown, mkdtemp, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { TierhookError } from "@/lib/base/errors";
import { renameDurably } from "@/lib/base/files";
import { clusterDir } from "./data-dir";
import type { Programs } from "./programs";

const DRAFT_PREFIX = "postgres.new-";

/** In the cluster's own file, so that its owner can change them. */
const TUNING = `
# Tierhook: a busy queue on a small machine.
shared_buffers = 128MB
wal_level = minimal
max_wal_senders = 0
wal_buffers = 16MB
max_wal_size = 1GB
autovacuum_naptime = 15s
autovacuum_vacuum_cost_limit = 1000
max_parallel_workers_per_gather = 0
jit = off
log_checkpoints = off
`;

/** Makes the cluster beside its place and moves it in when it is whole, so that an interrupted start leaves none. */
export async function createCluster(dataDir: string, { owner, run }: Programs): Promise<void> {
  for (const name of await readdir(dataDir)) {
    if (name.startsWith(DRAFT_PREFIX)) await rm(join(dataDir, name), { recursive: true, force: true, maxRetries: 10 });
  }
  const draft = await mkdtemp(join(dataDir, DRAFT_PREFIX));
  if (owner) await chown(draft, owner.uid, owner.gid);
  const options = ["--username=tierhook", "--encoding=UTF8", "--locale=C", "--auth-local=trust", "--auth-host=reject"];
  const initdb = run("initdb", draft, (path) => ["-D", path, ...options]);
  const [complaint, [code]] = await Promise.all([text(initdb.stderr as Readable), once(initdb, "exit")]);
  if (code !== 0) throw new TierhookError("cannot_start", `PostgreSQL could not make its database:\n${complaint}`);
  await appendFile(join(draft, "postgresql.conf"), TUNING);
  await renameDurably(draft, clusterDir(dataDir));
}
