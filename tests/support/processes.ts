import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ADMIN_TOKEN, apiClient } from "./client";

// Nothing here needs vitest, so that browser tests and benchmarks can use it too.

export const CLI = join(import.meta.dirname, "../../dist/tierhook.js");

/** The server that now listens there, or nothing if the address is taken. */
function tryListening(...address) {
  const server = createServer().listen(...address);
  return once(server.unref(), "listening").then(
    () => server,
    () => undefined,
  );
}

let nextPort = 20_000;

/**
 * A port that stays free until its server starts, and while that restarts. It is below those that the system hands out
 * by itself, and this process holds a socket of its name, so that no other test takes it.
 */
export async function freePort() {
  for (;;) {
    const port = nextPort++;
    const server = (await tryListening(`\0tierhook-test-port-${port}`)) && (await tryListening(port, "127.0.0.1"));
    if (server) return once(server.close(), "close").then(() => port);
  }
}

/** Resolves with the first truthy answer. A check that throws is tried again. */
export async function waitFor(check, what, timeoutMs = 90_000) {
  const deadline = Date.now() + timeoutMs;
  while (Date.now() < deadline) {
    const answer = await Promise.resolve()
      .then(check)
      .catch(() => null);
    if (answer) return answer;
    await sleep(50);
  }
  throw new Error(`Gave up waiting for ${what}`);
}

/** `{ pid, parent, command }` of every live process. */
export function listProcesses() {
  return readdirSync("/proc").flatMap((name) => {
    try {
      const parent = Number(/^PPid:\s+(\d+)/m.exec(readFileSync(`/proc/${name}/status`, "utf8"))[1]);
      const command = readFileSync(`/proc/${name}/cmdline`, "utf8").replaceAll("\0", " ").trim();
      return command && Number(name) ? [{ pid: Number(name), parent, command }] : [];
    } catch {
      return [];
    }
  });
}

function descendantsOf(pid, all = listProcesses()) {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendantsOf(child.pid, all)]);
}

/**
 * An installation on a temporary data directory and a free port, run by the built command
 * (`node scripts/build.js cli`; without `cli` it builds the pages too). End it with `close()`.
 * A variable set to "" is unset. `program` is the command that stands for `tierhook`.
 */
export async function createInstall(settings = {}, program = [process.execPath, CLI]) {
  const root = await mkdtemp(join(tmpdir(), "tierhook-"));
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(TIERHOOK_(?!PG_BIN)|DATABASE_URL|npm_)/.test(name),
  );
  const env = {
    ...Object.fromEntries(inherited),
    PORT: String(await freePort()),
    TIERHOOK_HOST: "127.0.0.1",
    TIERHOOK_DATA_DIR: join(root, "data"),
    TIERHOOK_ADMIN_TOKEN: ADMIN_TOKEN,
    // A backup would begin half a minute into whichever test or benchmark is running.
    TIERHOOK_BACKUP_KEEP: "0",
    ...settings,
  };
  const url = `http://127.0.0.1:${env.PORT}`;
  const launched = [];

  /** Starts `tierhook <args>` and waits for nothing. */
  function launch(args, moreEnv = {}, options = {}) {
    const child = spawn(program[0], [...program.slice(1), ...args], {
      cwd: root,
      env: { ...env, ...moreEnv },
      ...options,
    });
    const handle = {
      child,
      pid: child.pid,
      stdout: "",
      stderr: "",
      output: () => handle.stdout + handle.stderr,
      isRunning: () => child.exitCode === null && child.signalCode === null,
      /** The exit code, or the signal's name. */
      exited: once(child, "exit").then(([code, signal]) => code ?? signal),
      /** Of serve: the pid of its "web", "worker" or "postgres" process. */
      pidOf: (name) =>
        listProcesses().find(
          ({ parent, command }) => parent === child.pid && new RegExp(`(\\.js |/)${name}( |$)`).test(command),
        )?.pid,
      descendants: () => descendantsOf(child.pid),
      stop(signal = "SIGTERM") {
        child.kill(signal);
        return handle.exited;
      },
      /** kill -9 of the process and of everything that it started, PostgreSQL included. */
      async killAll() {
        const pids = [child.pid, ...handle.descendants().map(({ pid }) => pid)];
        for (const signal of ["SIGSTOP", "SIGKILL"]) {
          for (const pid of pids) {
            try {
              process.kill(pid, signal);
            } catch {
              // It ended by itself meanwhile.
            }
          }
        }
        await handle.exited;
      },
    };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        handle[name] += text;
      });
    }
    launched.push(handle);
    return handle;
  }

  /** Starts "serve", "web", "worker" or "demo", and waits until it says that it is up. */
  async function start(command, moreEnv = {}, options = {}) {
    const handle = launch([command].flat(), moreEnv, { ...options, stdio: ["pipe", "pipe", "pipe", "ipc"] });
    const ready = once(handle.child, "message").then(() => true);
    if (await Promise.race([ready, once(handle.child, "close").then(() => false)])) return handle;
    throw new Error(`tierhook ${command} ended with ${await handle.exited}:\n${handle.output()}`);
  }

  /** Runs a command to its end. */
  async function run(args, { env: moreEnv = {}, input = "", ...options } = {}) {
    const handle = launch(args, moreEnv, options);
    handle.child.stdin.on("error", () => {}).end(input);
    await once(handle.child, "close");
    return { code: await handle.exited, stdout: handle.stdout, stderr: handle.stderr };
  }

  async function close() {
    for (const handle of launched.toReversed().filter((each) => each.isRunning())) {
      handle.child.kill("SIGCONT");
      await handle.stop();
    }
    await rm(root, { recursive: true, force: true, maxRetries: 5 });
  }

  return { root, dataDir: env.TIERHOOK_DATA_DIR, env, url, launch, start, run, close, ...apiClient(url) };
}
