import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { migrate } from "@/lib/install/migrate";
import { startCluster } from "@/lib/install/postgres/start";
import { createDatabase, TEMPLATE } from "./database";

/** One cluster for the run, with a migrated template that each test clones. */
export default async function setup(project) {
  const dir = await mkdtemp(join(tmpdir(), "tierhook-test-"));
  const cluster = await startCluster(dir, ["fsync=off", "max_connections=300"]);
  const teardown = async () => {
    await cluster.stop();
    await rm(dir, { recursive: true });
  };
  try {
    await migrate(await createDatabase(cluster.url, { name: TEMPLATE, template: "template0" }));
  } catch (error) {
    await teardown();
    throw error;
  }
  project.provide("clusterUrl", cluster.url);
  return teardown;
}
