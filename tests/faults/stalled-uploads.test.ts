import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { request } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { startApp } from "@/tests/support/app";
import { ADMIN_TOKEN } from "@/tests/support/client";
import { addSource } from "@/tests/support/sources";

const MIB = 1024 * 1024;

/** Declares 8 MiB, sends `size` bytes of it, and stalls. Resolves with the answer. */
async function stall(url, size) {
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}`, connection: "keep-alive", "content-length": 8 * MIB };
  const upload = request(url, { method: "POST", headers, agent: false }).on("error", () => {});
  onTestFinished(() => void upload.destroy());
  upload.write(Buffer.alloc(size, " "));
  const [answer] = await once(upload, "response");
  return [answer.statusCode, answer.headers.connection];
}

test("stalled uploads take only the room that they fill, never that of small events, and are cut off", async () => {
  const app = await startApp();
  const nas = await addSource(app, "nas");
  const statuses = async (size) => {
    const text = "x".repeat(size);
    const posted = await app.call("POST", "/api/events", { event: "sync.started", data: { text } });
    return [posted.status, (await nas.send(text)).status];
  };
  const sockets = [];
  const noteSocket = ({ socket }) => sockets.push(socket);
  subscribe("http.server.request.start", noteSocket);
  onTestFinished(() => void unsubscribe("http.server.request.start", noteSocket));
  const answers = [];
  async function stallFour(size) {
    sockets.length = 0;
    for (const url of [`${app.url}/api/events`, nas.address]) answers.push(stall(url, size), stall(url, size));
    await expect.poll(() => sockets.filter(({ bytesRead }) => bytesRead > size).length).toBe(4);
  }

  await stallFour(1);
  expect(await statuses(2 * MIB)).toEqual([202, 202]);

  await stallFour(8 * MIB - 10);
  // Alertmanager tries again after a 503, and not after a 429.
  await expect.poll(() => statuses(2 * MIB)).toEqual([429, 503]);
  expect(await statuses(1000)).toEqual([202, 202]);

  expect(await Promise.all(answers)).toEqual(Array(8).fill([408, "close"]));
  expect(await statuses(2 * MIB)).toEqual([202, 202]);
});
