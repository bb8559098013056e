import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CLI, listProcesses } from "@/tests/support/processes";
import { addTarget, installOnTestCluster, served } from "@/tests/support/served";
import { startInstall } from "@/tests/support/start-install";
import { startReceiver } from "@/tests/support/start-receiver";

const emit = (install, event_id) => install.ok("POST", "/api/events", { event: "sync.completed", event_id });
const stillAlive = (processes) => listProcesses().filter(({ pid }) => processes.some((other) => other.pid === pid));

test("delivers from a private cluster, refuses a second serve, and drains on SIGTERM", async () => {
  const install = await startInstall();
  const serve = await install.start("serve");
  const held = [];
  const receiver = await startReceiver((_request, response) => void held.push(response));
  await addTarget(install, "hook", receiver.url);

  const second = await install.run(["serve"], { env: { PORT: "0" } });
  expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining("already running") });

  await emit(install, "in-flight");
  await expect.poll(() => receiver.ids()).toEqual(["in-flight"]);
  const family = serve.descendants();
  const exited = serve.stop();
  await expect.poll(() => serve.pidOf("web")).toBeUndefined();
  held[0].end();
  expect(await exited).toBe(0);
  await expect.poll(() => stillAlive(family)).toEqual([]);

  const again = await install.start("serve");
  expect((await install.ok("GET", "/api/deliveries")).items).toMatchObject([{ state: "delivered", attempts: 1 }]);
  expect(again.stdout).toContain(`It sends to ${receiver.url}"`);
});

test("comes back with nothing lost after kill -9 of a child, of itself, and of everything", async () => {
  const install = await startInstall();
  const receiver = await startReceiver();
  let serve = await install.start("serve");
  await addTarget(install, "hook", receiver.url);

  for (const name of ["web", "worker", "postgres"]) {
    const killed = serve.pidOf(name);
    process.kill(killed, "SIGKILL");
    await expect.poll(() => serve.pidOf(name) ?? killed).not.toBe(killed);
    await expect.poll(() => emit(install, name)).toBeTruthy();
  }

  const family = serve.descendants();
  await serve.stop("SIGKILL");
  await expect.poll(() => stillAlive(family)).toEqual([]);
  serve = await install.start("serve");
  await emit(install, "before-the-power-cut");
  await serve.killAll();

  await install.start("serve");
  await expect
    .poll(() => new Set(receiver.ids()))
    .toEqual(new Set(["web", "worker", "postgres", "before-the-power-cut"]));
}, 120_000);

test("stops a database server that outlived it", async () => {
  const install = await startInstall();
  const serve = await install.start("serve");
  const orphan = serve.pidOf("postgres");
  process.kill(serve.descendants().find(({ command }) => command.startsWith("sh -c")).pid, "SIGKILL");
  await serve.stop("SIGKILL");
  await install.start("serve");
  expect(stillAlive([{ pid: orphan }])).toEqual([]);
  expect((await install.call("GET", "/healthz")).status).toBe(200);
});

test("prints the set-up link and the targets that skip TLS checks, and reloads its file on SIGHUP", async () => {
  const install = await installOnTestCluster({ TIERHOOK_CONFIG_FILE: "hooks.toml" });
  const write = (text) => writeFileSync(join(install.root, "hooks.toml"), text);
  const target = (name) =>
    `[[webhooks.targets]]\nname = "${name}"\nurl = "https://127.0.0.1:1/secret-path"\nevents = ["*"]\nverify_tls = false`;
  const names = async () => (await install.ok("GET", "/api/targets")).items.map(({ name }) => name);

  write("not toml");
  expect(await install.refusal("serve")).toMatch(/TIERHOOK_CONFIG_FILE.*line 1/is);
  write(target("first"));
  const serve = await install.start("serve");
  await expect.poll(() => serve.stdout).toContain(`${install.url}/setup?token=`);
  expect(serve.stdout).toContain("global|first skips TLS checks");
  expect(serve.stdout).not.toContain("secret-path");

  write(target("second"));
  serve.child.kill("SIGHUP");
  await expect.poll(names).toEqual(["second"]);
  write("not toml");
  serve.child.kill("SIGHUP");
  await expect.poll(() => serve.stdout).toContain("the configuration stays as it was");
  expect(await names()).toEqual(["second"]);
  await install.call("GET", "/setup");
  expect(serve.output().match(/^[^{\n].*/gm), "lines that are not JSON").toBe(null);

  const killed = serve.pidOf("web");
  process.kill(killed, "SIGKILL");
  await expect.poll(() => serve.pidOf("web") ?? killed).not.toBe(killed);
  await expect.poll(names).toEqual(["second"]);
});

test("says plainly why it cannot start", async () => {
  const install = await served();
  const startWith = async (env) => {
    const { code, stderr } = await install.run(["serve"], { env: { TIERHOOK_DATA_DIR: "other", ...env } });
    expect(code).toBe(1);
    return stderr;
  };
  expect(await startWith({})).toMatch(/^error: Port \d+ is in use[^\n]*\n$/);
  expect(await startWith({ PORT: "0" })).toMatch(/^error: This database needs the key with the id \w{8}[^\n]*\n$/);
  expect(await startWith({ PORT: "0", DATABASE_URL: install.env.DATABASE_URL.replace(/test_\w+/, "absent") })).toBe(
    'error: PostgreSQL says: database "absent" does not exist\n',
  );
  writeFileSync(join(install.root, ".env"), "\uFEFFTIERHOOK_RETENTION_DAYS=never\r\n");
  expect(await startWith({ TIERHOOK_RETENTION_DAYS: "" })).toMatch(/^error: TIERHOOK_RETENTION_DAYS must be/);
});

test.runIf(process.getuid() === 0)(
  "runs as a user other than root, also after root was killed on its data",
  async (context) => {
    const [uid, gid] = ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, "nobody"])));
    const install = await startInstall();
    chownSync(install.root, uid, gid);
    const version = await install.run(["--version"], { uid, gid }).catch(() => ({}));
    context.skip(version.code !== 0, "this checkout is closed to other users");

    const serve = await install.start("serve", {}, { uid, gid });
    expect(readFileSync(`/proc/${serve.pidOf("postgres")}/status`, "utf8")).toContain(`Uid:\t${uid}`);
    expect((await install.run(["backup", "by-root.tar.gz"])).code).toBe(0);
    expect(await serve.stop()).toBe(0);

    await (await install.start("serve")).killAll();
    await install.start("serve", {}, { uid, gid });
  },
);

test("stops in good order when its terminal closes", async () => {
  const { root, env, ok } = await installOnTestCluster();
  const shell = `trap '' HUP; '${process.execPath}' '${CLI}' serve & echo $! >pid; wait $!; echo $? >code`;
  const terminal = spawn("script", ["-qc", shell, "/dev/null"], { cwd: root, env: { ...env, SHELL: "/bin/sh" } });
  onTestFinished(() => void terminal.kill("SIGKILL"));
  terminal.stdout.resume();
  const read = (name) => readFileSync(join(root, name), "utf8").trim();
  await expect.poll(async () => (await ok("GET", "/api/status")).workers).toHaveLength(1);

  terminal.kill("SIGKILL");
  await once(terminal, "exit");
  process.kill(Number(read("pid")), "SIGHUP");
  await expect.poll(() => read("code")).toBe("0");
});
