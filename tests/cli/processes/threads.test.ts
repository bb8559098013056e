import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { installOnTestCluster } from "@/tests/support/served";

test("a worker has threads enough for 64 slow name lookups", async () => {
  const worker = await (await installOnTestCluster({ UV_THREADPOOL_SIZE: "" })).start("worker");
  expect(readdirSync(`/proc/${worker.pid}/task`).length).toBeGreaterThan(128);
});
