import { expect, test } from "vitest";
import { addToken, addUser, signedIn } from "@/tests/support/access";
import { startApp } from "@/tests/support/app";
import { startDatabaseLink } from "@/tests/support/database-link";

test("a write by cookie must come from Tierhook's own page", async () => {
  const app = await startApp();
  const { id } = await addUser(app, "ann@example.com");
  const { cookie } = (await signedIn(app, "ann@example.com")).headers;
  const write = async (headers) =>
    (await app.call("PATCH", `/api/users/${id}`, {}, { token: null, headers: { cookie, ...headers } })).status;

  expect(await write({ origin: app.url })).toBe(200);
  expect(await write({ origin: "http://nas.test:8080", "x-forwarded-host": "nas.test:8080, inner" })).toBe(200);
  expect(await write({ origin: "https://nas.test", "sec-fetch-site": "same-origin" })).toBe(200);
  expect(await write({ origin: app.url, authorization: "Basic Zm9yOnByb3h5" })).toBe(200);

  expect(await write({ origin: "http://other.test" })).toBe(403);
  expect(await write({ origin: "http://127.0.0.1:1" })).toBe(403);
  expect(await write({ origin: "null" })).toBe(403);
  expect(await write({ origin: "https://blog.nas.test", "sec-fetch-site": "same-site" })).toBe(403);
  expect(await write({ "sec-fetch-site": "cross-site" })).toBe(403);
  await app.ok("PATCH", `/api/users/${id}`, {}, { headers: { origin: "http://other.test" } });
});

test("a wrong token is not rescued by a cookie, and another installation's cookie is nothing here", async () => {
  const [app, other] = [await startApp(), await startApp()];
  await addUser(app, "ann@example.com");
  await addUser(other, "ann@example.com");
  const ann = await signedIn(app, "ann@example.com");
  const refused = await app.call("GET", "/api/me", undefined, { ...ann, token: "wrong" });
  expect(refused.status).toBe(401);
  expect(refused.headers.get("www-authenticate")).toBe("Bearer");
  const cookie = ann.headers.cookie.replace(app.ctx.keyring.id, other.ctx.keyring.id);
  expect((await other.call("GET", "/api/me", undefined, { token: null, headers: { cookie } })).status).toBe(401);
});

test.each(["cut", "hang"])("when the database is away (%s) the answer is 503, and then all is well", async (fault) => {
  const link = await startDatabaseLink();
  const app = await startApp({ DATABASE_URL: link.url });
  await addUser(app, "ann@example.com");
  const asks = [
    ["/healthz", { token: null }],
    ["/api/me", { token: await addToken(app, "viewer") }],
    ["/api/me", await signedIn(app, "ann@example.com")],
  ];
  const statuses = () =>
    Promise.all(asks.map(async ([path, options]) => (await app.call("GET", path, undefined, options)).status));

  link[fault]();
  expect(await statuses()).toEqual([503, 503, 503]);
  link.mend();
  await expect.poll(statuses).toEqual([200, 200, 200]);
});
