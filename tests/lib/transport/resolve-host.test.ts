import { lookup } from "node:dns/promises";
import { expect, test, vi } from "vitest";
import { fairResolver } from "@/lib/transport/resolve-host";
import { lookUpElsewhere } from "@/lib/transport/spare-resolver";
import { startReceiver } from "@/tests/support/start-receiver";
import { failed, startSender, targetOf, toLoopback } from "./support";

const never = () => new Promise(() => {});

test("the system's resolver serves by default", async () => {
  const receiver = await startReceiver();
  expect(await startSender()(targetOf(receiver.url.replace("127.0.0.1", "localhost")))).toMatchObject({ status: 200 });
});

test.each([
  ["dns_not_found", () => Promise.reject(Object.assign(new Error("marker"), { code: "ENOTFOUND" }))],
  ["dns_failed", () => Promise.reject(Object.assign(new Error("marker"), { code: "EAI_AGAIN" }))],
  ["dns_failed", never],
  ["network_failed", () => Promise.reject(new Error("marker"))],
])("lookup failure %# is %s", async (code, resolve) => {
  const result = await startSender({}, resolve)(targetOf("http://nas", { timeout_seconds: 0.2 }));
  expect(result).toEqual(failed("network_error", code));
});

test("a name is looked up once for all who wait, and afresh after that", async () => {
  const usual = vi.fn(toLoopback);
  const resolve = fairResolver(usual, never);
  await Promise.all([resolve("a"), resolve("a"), resolve("b")]);
  await resolve("a");
  expect(usual.mock.calls.flat()).toEqual(["a", "b", "a"]);
});

test("while slow names hold every thread, others are answered by a second process", async () => {
  const held = [];
  const usual = vi.fn(() => new Promise((resolve) => held.push(resolve)));
  const resolve = fairResolver(usual, lookUpElsewhere);
  const slow = [resolve("slow-1"), resolve("slow-2")];
  const localhost = await lookup("localhost", { all: true });
  expect(await resolve("localhost")).toEqual(localhost);
  expect(await resolve("localhost")).toEqual(localhost);
  expect(usual.mock.calls.flat()).toEqual(["slow-1", "slow-2", "localhost"]);

  for (const release of held) release([]);
  await Promise.all(slow);
  usual.mockResolvedValue("from this process");
  await expect.poll(() => resolve("localhost")).toBe("from this process");
});
