import { type ChildProcess, spawn } from "node:child_process";
import type { LookupAddress } from "node:dns";
import { OutboundError } from "./error-codes";

interface Answer {
  host: string;
  addresses?: LookupAddress[];
  code?: string;
}

const IDLE_MS = 10_000;
const PROGRAM = `process.on("message", (host) => require("node:dns").lookup(host, { all: true }, (error, addresses) =>
  process.send({ host, addresses, code: error?.code }, () => {})));`;

let child: ChildProcess | undefined;
let idleTimer: NodeJS.Timeout | undefined;
const waiting = new Set<(answer?: Answer) => void>();

/**
 * The system's resolver, in a child process that has threads to spare. A running process cannot enlarge its own pool,
 * and worker threads share it. The child lives only while it is needed.
 */
export function lookUpElsewhere(host: string): Promise<LookupAddress[]> {
  clearTimeout(idleTimer);
  return new Promise((resolve, reject) => {
    waiting.add(function hear(answer) {
      if (answer && answer.host !== host) return;
      waiting.delete(hear);
      if (answer?.addresses) resolve(answer.addresses);
      else reject(new OutboundError(answer?.code === "ENOTFOUND" ? "dns_not_found" : "dns_failed"));
    });
    child ??= start();
    child.send(host);
  });
}

function start(): ChildProcess {
  const started = spawn(process.execPath, ["-e", PROGRAM], {
    env: { ...process.env, NODE_OPTIONS: "", UV_THREADPOOL_SIZE: "512" },
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  function end(): void {
    if (child !== started) return;
    child = undefined;
    started.kill();
    for (const hear of waiting) hear();
  }
  started.on("error", end).on("exit", end);
  started.on("message", (answer: Answer) => {
    for (const hear of waiting) hear(answer);
    clearTimeout(idleTimer);
    if (waiting.size === 0) idleTimer = setTimeout(end, IDLE_MS).unref();
  });
  started.unref();
  started.channel?.unref();
  return started;
}
