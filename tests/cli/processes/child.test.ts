import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { superviseChild } from "@/cli/processes/child";
import { createLogger } from "@/lib/base/log";
import { CLI } from "@/tests/support/processes";
import { installOnTestCluster } from "@/tests/support/served";

test("a worker that has stopped answering is replaced within a minute, and one that answers is not", async () => {
  const { env } = await installOnTestCluster({ TIERHOOK_LOG_LEVEL: "silent" });
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const children = [];
  const note = ({ process }) => children.push(process);
  subscribe("child_process", note);
  const [script] = process.argv.splice(1, 1, CLI);
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const worker = superviseChild(["worker"], [], createLogger("silent", "test"));
  onTestFinished(async () => {
    children[0].kill("SIGCONT");
    await worker.stop();
    vi.useRealTimers();
    process.argv[1] = script;
    unsubscribe("child_process", note);
  });
  expect(await worker.started).toBe(true);
  const [first] = children;

  for (let seconds = 0; seconds < 120; seconds += 5) {
    vi.advanceTimersByTime(5000);
    await once(first, "message");
  }
  expect(first.killed).toBe(false);

  process.kill(first.pid, "SIGSTOP");
  vi.advanceTimersByTime(50_000);
  expect(first.killed).toBe(true);
  expect(await once(first, "exit")).toEqual([null, "SIGKILL"]);
  await expect.poll(() => children.length).toBe(2);
  expect((await once(children[1], "message"))[0]).toBe("ready");
});
