import { expect, test } from "vitest";
import { createLogger } from "@/lib/base/log";
import { readSettings } from "@/lib/base/settings";
import { noteTrouble } from "@/lib/install/troubles";
import { startApp } from "@/tests/support/app";
import { startReceiver } from "@/tests/support/start-receiver";
import { tempDir } from "@/tests/support/temp-dir";
import { sendHeartbeat } from "@/worker/chores/heartbeat";

const PATH = "/ping/private-path?status=up";

async function start(env = {}) {
  const receiver = await startReceiver();
  const TIERHOOK_HEARTBEAT_URL = receiver.url.replace("//", "//me:private-word@") + PATH;
  const app = await startApp({ TIERHOOK_HEARTBEAT_URL, TIERHOOK_DATA_DIR: tempDir(), ...env });
  const lines = [];
  app.ctx.log = createLogger("debug", "test", { write: (line) => lines.push(line) });
  return { ...app, receiver, lines, beat: (leased = true) => sendHeartbeat({ ctx: app.ctx, leased: () => leased }) };
}

test("it is a GET, sent only while the lease is renewed and there is room", async () => {
  const { receiver, beat, sql } = await start();
  await beat(false);
  await noteTrouble(sql, "disk", { state: "full", cause: "", next_step: "" });
  await beat();
  expect(receiver.requests).toEqual([]);

  const methods = [];
  receiver.server.on("request", ({ method }) => methods.push(method));
  await noteTrouble(sql, "disk", { state: "low", cause: "", next_step: "" });
  await beat();
  expect(methods).toEqual(["GET"]);
  expect(receiver.requests).toMatchObject([
    { path: PATH, headers: { authorization: `Basic ${btoa("me:private-word")}` } },
  ]);
});

test("none is sent while the database is away", async () => {
  const { receiver, beat } = await start({ DATABASE_URL: `postgresql://localhost/none?host=${tempDir()}` });
  await expect(beat()).rejects.toThrow(/ENOENT/);
  expect(receiver.requests).toEqual([]);
});

test("the egress rules apply, and a failure is logged without the path", async () => {
  const listed = await start({ TIERHOOK_EGRESS_HOSTS: "localhost" });
  await listed.beat();
  expect(listed.receiver.requests).toEqual([]);

  const { receiver, beat, ok, lines } = await start();
  receiver.respond = () => 404;
  await beat();
  await ok("PUT", "/api/webhooks", { allow_private_addresses: false });
  await beat();
  expect(receiver.requests).toHaveLength(1);
  expect(lines.join()).toMatch(/heartbeat to http:\/\/127.0.0.1:\d+ failed.*HTTP 404.*private/s);
  expect([...lines, ...listed.lines].join()).not.toMatch(/private-(path|word)/);
});

test.each(["mqtt://localhost/private-path", "http://localhost/private path"])(
  "%s is refused, and not quoted",
  (url) => {
    expect(() => readSettings({ TIERHOOK_HEARTBEAT_URL: url })).toThrow(/^TIERHOOK_HEARTBEAT_URL must be[^/]+$/);
  },
);
