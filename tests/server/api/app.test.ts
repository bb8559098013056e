import { expect, test } from "vitest";
import { startApp } from "@/tests/support/app";

test("an unknown path is a 404, and a known one with another method a 405 that says which it takes", async () => {
  const app = await startApp();
  expect((await app.call("GET", "/api/nothing")).body).toMatchObject({ status: 404, code: "not_found" });
  const answer = await app.call("PUT", "/api/users/1");
  expect(answer.body).toMatchObject({ status: 405, code: "method_not_allowed" });
  expect(answer.headers.get("content-type")).toBe("application/problem+json");
  expect(answer.headers.get("allow").split(", ").sort()).toEqual(["DELETE", "PATCH"]);
  expect((await fetch(`${app.url}/healthz`, { method: "HEAD" })).status).toBe(200);
});

test("answers and refusals are not cached, sniffed or framed", async () => {
  const app = await startApp();
  for (const path of ["/api/me", "/api/nothing"]) {
    expect(Object.fromEntries((await app.call("GET", path)).headers)).toMatchObject({
      "cache-control": "no-store",
      "x-content-type-options": "nosniff",
      "content-security-policy": expect.stringContaining("frame-ancestors 'none'"),
    });
  }
});

test.each([
  ['{\n  "name": hunter2}', "invalid symbol at line 2, column 11"],
  ['{"name": "hunter2",}', "property name expected at line 1, column 20"],
  ['{"name": "hunter2"', "close brace expected at line 1, column 19"],
  ["[".repeat(200_000), "it is nested too deeply"],
])("broken JSON is refused with where it broke, and is not repeated: %#", async (body, mistake) => {
  const { call } = await startApp();
  expect((await call("POST", "/api/tokens", body)).body).toMatchObject({
    status: 400,
    detail: `The body is not valid JSON: ${mistake}.`,
  });
});

test("text that cannot be stored is refused by its path", async () => {
  const { call } = await startApp();
  const refusals = [
    [await call("DELETE", "/api/users/%00"), "id"],
    [await call("GET", "/api/audit?actor=a%00"), "actor"],
    [await call("POST", "/api/tokens", { name: "a\ud83d", role: "viewer" }), "name"],
    [await call("POST", "/api/tokens", { a: [{ "b\0": 1 }] }), "a.0"],
    [await call("POST", "/api/tokens", '{"a": {"__proto__": 1}}'), "a"],
    [await call("POST", "/api/tokens", "[".repeat(50_000) + "]".repeat(50_000)), Array(100).fill(0).join(".")],
  ];
  for (const [{ body }, path] of refusals) expect(body).toMatchObject({ status: 422, errors: [{ path }] });
});

test("an unknown or repeated query parameter is refused", async () => {
  const { call } = await startApp();
  expect((await call("GET", "/api/audit?acter=x")).body.detail).toBe(
    "acter: Not a query parameter here. This route takes limit, cursor, actor, action, subject, q.",
  );
  expect((await call("GET", "/api/audit?actor=x&actor=y")).body.detail).toBe("actor: Give it once.");
  expect((await call("GET", "/api/me?x")).status).toBe(422);
});

test("the egress policy is the settings and the global block's switch", async () => {
  const app = await startApp({
    TIERHOOK_EGRESS_CIDRS: "10.1.0.0/16",
    TIERHOOK_REQUIRE_HTTPS: "true",
    TIERHOOK_PROXY: "http://me:hush@127.0.0.1:1",
  });
  const policy = {
    proxy: "http://127.0.0.1:1",
    no_proxy: [],
    allow_private_addresses: true,
    cidrs: ["10.1.0.0/16"],
    hosts: [],
    require_https: true,
  };
  expect(await app.ok("GET", "/api/egress")).toEqual(policy);
  await app.ok("PUT", "/api/webhooks", { allow_private_addresses: false });
  expect(await app.ok("GET", "/api/egress")).toEqual({ ...policy, allow_private_addresses: false });
});
