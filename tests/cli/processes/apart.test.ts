import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { freePort } from "@/tests/support/processes";
import { addTarget } from "@/tests/support/served";
import { startInstall } from "@/tests/support/start-install";
import { startReceiver } from "@/tests/support/start-receiver";

test("web and worker find the private cluster, and wait while it is away", async () => {
  const install = await startInstall();
  expect(await install.run(["worker"])).toMatchObject({ code: 1, stderr: expect.stringContaining("tierhook serve") });
  const elsewhere = { PORT: String(await freePort()) };
  await (await install.start("serve", elsewhere)).stop();

  const [web, worker, impatient] = ["web", "worker", "worker"].map((command) => install.launch([command]));
  for (const each of [web, worker, impatient]) await expect.poll(each.output).toContain("waiting for the database");
  const refused = await install.call("POST", "/api/events", { event: "sync.completed" });
  expect([refused.status, refused.headers.has("retry-after")]).toEqual([503, true]);
  const page = await install.call("GET", "/events");
  expect([page.status, page.headers.get("content-type")]).toEqual([503, "text/html; charset=utf-8"]);
  expect(page.text).toContain('http-equiv="refresh"');
  expect(await impatient.stop()).toBe(0);

  await install.start("serve", elsewhere);
  await expect.poll(async () => (await install.ok("GET", "/api/status")).workers).toHaveLength(2);
  const receiver = await startReceiver();
  await addTarget(install, "hook", receiver.url);
  await install.ok("POST", "/api/events", { event: "sync.completed", event_id: "late" });
  await expect.poll(() => receiver.ids()).toEqual(["late"]);
  expect([await web.stop(), await worker.stop()]).toEqual([0, 0]);
});

test("serve and the worker load only what they use", async () => {
  const install = await startInstall();
  const hooks = `import { writeSync } from "node:fs";
    export function load(url, context, next) { writeSync(2, "loads " + url + "\\n"); return next(url, context); }`;
  writeFileSync(join(install.root, "hooks.mjs"), hooks);
  // The children of serve have more arguments, and stay silent.
  const trace = `import { register } from "node:module"; if (process.argv.length === 3) register("./hooks.mjs", import.meta.url);`;
  writeFileSync(join(install.root, "trace.mjs"), trace);
  const loadedBy = async (command) => {
    const { stderr } = await install.start(command, { NODE_OPTIONS: "--import ./trace.mjs" });
    // In the bundle, a comment gives the path of each file that went into it.
    const paths = stderr
      .match(/(?<=^loads )file:.*/gm)
      .flatMap((url) =>
        url.includes("/node_modules/") ? url : readFileSync(new URL(url), "utf8").match(/^\/\/ .*/gm),
      );
    return [...new Set(paths.join("\n").match(/(?<=node_modules\/)(@[^/]+\/)?[\w-]+/g))];
  };

  const unused = ["next", "hono", "@modelcontextprotocol/sdk", "string-width", "tar-stream", "node-pg-migrate"];
  const byServe = await loadedBy("serve");
  expect(byServe).toContain("commander");
  expect(byServe.filter((name) => [...unused, "pg", "undici"].includes(name))).toEqual([]);
  const byWorker = await loadedBy("worker");
  expect(byWorker).toContain("undici");
  expect(byWorker.filter((name) => unused.includes(name))).toEqual([]);
});
