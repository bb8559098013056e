import { expect, test, vi } from "vitest";
import { flushTallies, recordRefusal } from "@/lib/ingest/tallies";
import { startApp } from "@/tests/support/app";

async function startWithToken() {
  const app = await startApp();
  const { id, token } = await app.ok("POST", "/api/tokens", { name: "daemon", role: "ingest" });
  return {
    ...app,
    id,
    post: (body, options?) => app.call("POST", "/api/events", body, { token, ...options }),
    refusals: async () => (await app.ok("GET", "/api/refusals?limit=1000")).items,
    attention: async () => (await app.ok("GET", "/api/status")).attention.filter(({ kind }) => kind === "refusals"),
  };
}

test("refusals are grouped by sender and cause, name a revoked token, and hold nothing of the body", async () => {
  const app = await startWithToken();
  await app.post({ event: "a" }, { token: "private", headers: { "x-forwarded-for": "private, 192.0.2.7" } });
  expect(await app.attention()).toEqual([]);
  await app.post({ event: "a", data: "private" });
  await app.post([{ event: "a" }, { event: "a", data: ["private"] }]);
  await app.post('{"private": private}');
  await app.ok("DELETE", `/api/tokens/${app.id}`);
  expect((await app.post({ event: "private" })).status).toBe(401);

  expect(await app.refusals()).toMatchObject([
    { code: "unauthenticated", token: "daemon", address: "127.0.0.1", detail: "This API token has been revoked." },
    { code: "malformed_body", token: "daemon", count: 1 },
    { code: "invalid", token: "daemon", count: 2, detail: "1.data: Must be an object." },
    { code: "unauthenticated", token: null, address: "192.0.2.7", count: 1 },
  ]);
  expect(JSON.stringify(await app.sql("select * from refusals"))).not.toContain("private");
  expect(await app.attention()).toMatchObject([
    {
      message: expect.stringMatching(
        /^4 requests .* daemon .* 1 × .*revoked.* 1 × .*not valid JSON.* 2 × .*Must be an object/,
      ),
    },
  ]);

  await app.sql("update refusals set last_at = last_at - interval '25 hours'");
  expect(await app.attention()).toEqual([]);
});

test("a refusal is on record once its sender has the answer, however slowly the token's name is found", async () => {
  const app = await startWithToken();
  await app.ok("DELETE", `/api/tokens/${app.id}`);
  const { sql } = app.ctx.db.hot;
  vi.spyOn(app.ctx.db.hot, "sql").mockImplementation(async (statement, values) => {
    if (statement.includes("revoked_tokens")) await sql("select pg_sleep(0.5)::text");
    return sql(statement, values);
  });
  expect((await app.post({ event: "a" })).status).toBe(401);
  expect(await app.refusals()).toMatchObject([{ code: "unauthenticated", token: "daemon" }]);
});

test("a sender that was told to try again needs no attention", async () => {
  const app = await startWithToken();
  for (const code of ["too_many_requests", "database_unavailable"]) {
    recordRefusal(app.ctx, { code, token: "daemon", address: "127.0.0.1", detail: "" });
  }
  expect(await app.refusals()).toHaveLength(2);
  expect(await app.attention()).toEqual([]);
});

test("clearing keeps what was refused after the list was read", async () => {
  const app = await startWithToken();
  await app.post("{");
  await app.post({});
  const [{ last_at }] = await app.refusals();
  await expect.poll(async () => (await app.post({})) && (await app.refusals())[0].last_at).not.toBe(last_at);
  expect(await app.ok("DELETE", `/api/refusals?until=${last_at}`)).toEqual({ cleared: 1 });
  expect(await app.refusals()).toMatchObject([{ code: "invalid" }]);
});

test("refusals reach the database unasked, also those from while it was away", async () => {
  const app = await startWithToken();
  vi.spyOn(app.ctx.db, "sql").mockRejectedValueOnce(new Error("Connection terminated"));
  await app.post({});
  await flushTallies(app.ctx);
  await expect.poll(() => app.sql("select count from refusals")).toEqual([{ count: 1 }]);
});

test("a flood of strangers is counted in few statements, and pushes no named sender out", async () => {
  const app = await startWithToken();
  await app.post({});
  const statements = vi.spyOn(app.ctx.db, "sql");
  for (const round of [1, 2]) {
    for (let n = 0; n < 1000; n++) {
      recordRefusal(app.ctx, { code: "unauthenticated", token: null, address: `2001:db8::${round}:${n}`, detail: "" });
    }
    await flushTallies(app.ctx);
  }
  expect(statements.mock.calls.length).toBeLessThan(10);
  const kept = await app.refusals();
  expect([kept.length, kept.at(-1).token]).toEqual([101, "daemon"]);
});
