import { expect, inject } from "vitest";
import { createDatabase } from "./database";
import { startInstall } from "./start-install";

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

export function addTarget(install, name, url, fields = {}) {
  return install.ok("PUT", "/api/webhooks", { targets: [{ name, url, events: ["*"], ...fields }] });
}
