import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { freePort } from "./processes";

/**
 * Mosquitto on loopback, with more lines for its configuration and the files that they name. `published` is read from
 * its own log, which it writes before it acknowledges, so a kill loses nothing of that.
 */
export async function listenBroker({ config = "allow_anonymous true", files = {}, onPublish = (_entry) => {} } = {}) {
  const [dir, port] = [mkdtempSync(join(tmpdir(), "tierhook-broker-")), await freePort()];
  const settings = `user ${userInfo().username}\nlog_dest stderr\nlog_type all\nlistener ${port} 127.0.0.1\n${config}\n`;
  for (const [name, text] of Object.entries({ ...files, settings }))
    writeFileSync(join(dir, name), text, { mode: 0o600 });
  let child = null;
  let closed = null;
  const broker = {
    port,
    url: `mqtt://127.0.0.1:${port}`,
    log: [],
    published: [],
    async start() {
      child = spawn("mosquitto", ["-c", "settings"], { cwd: dir, env: { PATH: `${process.env.PATH}:/usr/sbin` } });
      closed = once(child, "close");
      await new Promise((resolve, reject) => {
        closed.then(() => reject(new Error(broker.log.join("\n"))), reject);
        createInterface(child.stderr).on("line", (line) => {
          const [, seconds, qos, topic] = /^(\d+): Received PUBLISH .*?, q(\d), .*?'(.*)', \.\.\./.exec(line) ?? [];
          if (topic) {
            broker.published.push({ topic, qos: Number(qos) });
            onPublish({ topic, at: seconds * 1000 });
          } else if (!line.includes("PUBACK")) broker.log.push(line);
          if (line.endsWith(" running")) resolve(undefined);
        });
      });
    },
    signal: (name) => child.kill(name),
    kill: () => child.kill("SIGKILL") && closed,
    async close() {
      await broker.kill();
      rmSync(dir, { recursive: true, force: true });
    },
  };
  await broker.start();
  return broker;
}
