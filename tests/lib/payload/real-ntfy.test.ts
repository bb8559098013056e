import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { CATALOGUE } from "@/lib/catalogue/catalogue";
import { exampleEvent } from "@/lib/catalogue/example-event";
import { listenReceiver } from "@/tests/support/receiver";
import { render, stored } from "./support";

// Debian has the server from 13 on, in its ntfy package.
const installed = spawnSync("ntfy", ["serve", "--help"]).status === 0;

async function startNtfy() {
  const placeholder = await listenReceiver();
  await placeholder.close();
  const options = ["--config", "/dev/null", "--listen-http", new URL(placeholder.url).host];
  const server = spawn("ntfy", ["serve", ...options], { stdio: "ignore" });
  onTestFinished(async () => {
    server.kill();
    await once(server, "exit");
  });
  await expect.poll(async () => (await fetch(`${placeholder.url}/v1/health`)).ok, { timeout: 10_000 }).toBe(true);
  return placeholder.url;
}

test.skipIf(!installed)("a real ntfy server takes each message, and keeps it as it was sent", async () => {
  const url = `${await startNtfy()}/alerts`;
  const full = (unit) => Object.fromEntries(["message", ..."abcdefghijklm"].map((key) => [key, unit.repeat(2000)]));
  const events = [
    ...CATALOGUE.map(exampleEvent),
    ...["x", '"', "夏", "🌊"].map((unit) => stored("other", full(unit))),
    ...["@everyone <!channel> [x](y).txt", "=?UTF-8?B?CkBldmVyeW9uZQ==?=", "a\\nb"].map((path) =>
      stored("file.moved", { path }),
    ),
  ];
  for (const event of events) {
    const request = render(event, { format: "ntfy", url });
    const answer = await fetch(request.url, { method: "POST", body: request.body });
    expect(await answer.json()).toMatchObject(JSON.parse(request.body));
  }
});
