import { expect, test, vi } from "vitest";
import { shared } from "@/lib/transport/deadline";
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
  const resolve = shared(usual);
  await Promise.all([resolve("a"), resolve("a"), resolve("b")]);
  await resolve("a");
  expect(usual.mock.calls.flat()).toEqual(["a", "b", "a"]);
});
