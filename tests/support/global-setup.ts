import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { migrate } from "@/lib/install/migrate";
import { startCluster } from "@/lib/install/postgres/start";
import { createDatabase, TEMPLATE } from "./database";

/** A cluster with a migrated template that each test clones. */
export async function startTestCluster() {
  const dir = await mkdtemp(join(tmpdir(), "tierhook-test-"));
  const cluster = await startCluster(dir, [
    // No test kills this cluster.
    "fsync=off",
    "full_page_writes=off",
    "max_connections=300",
    // The launcher would visit every database that a test has left, four times a minute.
    "autovacuum=off",
  ]);
  const stop = async () => {
    await cluster.stop();
    await rm(dir, { recursive: true });
  };
  try {
    await migrate(await createDatabase(cluster.url, { name: TEMPLATE, template: "template0" }));
  } catch (error) {
    await stop();
    throw error;
  }
  return { url: cluster.url, stop };
}

export default async function setup(project) {
  const { url, stop } = await startTestCluster();
  project.provide("clusterUrl", url);
  return stop;
}
