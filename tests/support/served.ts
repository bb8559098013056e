import { expect, inject, vi } from "vitest";
import { issueLocalToken } from "@/lib/access/token-lookup";
import { startApp } from "./app";
import { createDatabase } from "./database";
import { startInstall } from "./start-install";
import { startTestWorker } from "./worker";

/** An installation on the tests' own cluster, which starts sooner than a private one. */
export async function installOnTestCluster(settings = {}, program?) {
  const install = await startInstall(
    { DATABASE_URL: await createDatabase(inject("clusterUrl")), ...settings },
    program,
  );

  /** The stdout of a command that must succeed. */
  async function tierhook(...args) {
    const { code, stdout, stderr } = await install.run(args);
    expect(code, `tierhook ${args.join(" ")}\n${stdout}${stderr}`).toBe(0);
    return stdout;
  }

  /** The stderr of a command that must fail, with no stack and nothing on stdout. */
  async function refusal(...args) {
    const { code, stdout, stderr } = await install.run(args);
    expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
    expect(stderr).not.toMatch(/^\s+at /m);
    return stderr;
  }

  return { ...install, tierhook, refusal, json: async (...args) => JSON.parse(await tierhook(...args, "--json")) };
}

/** The same with `serve` running. */
export async function served(settings = {}) {
  const install = await installOnTestCluster(settings);
  return { ...install, serve: await install.start("serve") };
}

/**
 * The same for a test of commands alone: each is a real process, and the server and the worker that answer it run in
 * this one. There are no pages. `variables` are those that targets name.
 */
export async function hosted(variables = {}) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  const install = await installOnTestCluster();
  const app = await startApp({ DATABASE_URL: install.env.DATABASE_URL, TIERHOOK_DATA_DIR: install.dataDir });
  await issueLocalToken(app.ctx, app.url);
  await startTestWorker(app);
  return { ...install, url: app.url, call: app.call, ok: app.ok };
}

export function addTarget(install, name, url, fields = {}) {
  return install.ok("PUT", "/api/webhooks", { targets: [{ name, url, events: ["*"], ...fields }] });
}
