import { fork } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { withClient } from "@/lib/base/db/connection";
import { startCluster } from "@/lib/install/postgres/start";
import { createDatabase } from "../tests/support/database";
import { createInstall } from "../tests/support/processes";

export type Install = Awaited<ReturnType<typeof createInstall>>;

export interface Database {
  url: string;
  /** Runs with Tierhook's schema on the search path. */
  sql(text: string, values?: unknown[]): Promise<Record<string, number>[]>;
  /** Brings statistics up to date and flushes, so that no round pays for the one before. */
  rest(): Promise<void>;
}

/** A plain Node process from peers/, and its first message. */
export interface Peer {
  url: string;
  ask(message: object): Promise<void>;
  next(): Promise<{ seconds: number }>;
}

/** What one round has opened. It is all closed when the round ends. */
export interface Scene {
  database(): Promise<Database>;
  peer(name: string, ...args: string[]): Promise<Peer>;
  tierhook(database: Database, settings?: Record<string, string>): Promise<Install>;
  defer(close: () => unknown): void;
}

export interface Lab {
  /** Of the one PostgreSQL server that everything shares. */
  url: string;
  scene<Result>(play: (scene: Scene) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

/** The private cluster as shipped, so `fsync` and `synchronous_commit` are on. */
export async function openLab(): Promise<Lab> {
  const dir = await mkdtemp(join(tmpdir(), "tierhook-bench-"));
  const cluster = await startCluster(dir);
  return {
    url: cluster.url,
    async scene(play) {
      const closers: (() => unknown)[] = [];
      try {
        return await play(sceneOn(cluster.url, (close) => closers.unshift(close)));
      } finally {
        for (const close of closers) await close();
      }
    },
    async close() {
      await cluster.stop();
      await rm(dir, { recursive: true });
    },
  };
}

function sceneOn(clusterUrl: string, defer: Scene["defer"]): Scene {
  return {
    defer,
    async database() {
      const name = `bench_${randomBytes(4).toString("hex")}`;
      const url = await createDatabase(clusterUrl, { name, template: "template0" });
      defer(() => withClient(clusterUrl, (client) => client.query(`drop database ${name} with (force)`)));
      const sql: Database["sql"] = (text, values) =>
        withClient(url, async (client) => {
          await client.query("set search_path = tierhook");
          return (await client.query(text, values)).rows;
        });
      return { url, sql, rest: async () => void (await sql("vacuum analyze").then(() => sql("checkpoint"))) };
    },
    async peer(name, ...args) {
      const child = fork(join(import.meta.dirname, `peers/${name}.js`), args, { execArgv: [] });
      const exited = once(child, "exit");
      defer(() => child.kill("SIGKILL") && exited);
      const next = async () => (await once(child, "message"))[0];
      const { url } = await next();
      return { url, next, ask: async (message) => void (await Promise.all([next(), child.send(message)])) };
    },
    async tierhook({ url }, settings = {}) {
      const install = await createInstall({
        DATABASE_URL: url,
        TIERHOOK_SECRET_KEY: Buffer.alloc(32, 1).toString("base64"),
        ...settings,
      });
      defer(() => install.close());
      return install;
    },
  };
}
