import { expect, test } from "vitest";
import { addToken, addUser, signedIn } from "@/tests/support/access";
import { startApp } from "@/tests/support/app";

test("the audit log says who did what, newest first, and can be filtered and paged", async () => {
  const app = await startApp();
  await addUser(app, "ann@example.com");
  const { id } = await addUser(app, "bob@example.com", "viewer");
  await addToken(app, "ingest");
  await app.ok("PATCH", `/api/users/${id}`, { role: "operator" }, await signedIn(app, "ann@example.com"));

  const page = await app.ok("GET", "/api/audit?limit=1");
  expect(page.items).toEqual([
    {
      id: "4",
      at: expect.any(String),
      actor: "ann@example.com",
      actor_kind: "user",
      action: "user.change_role",
      subject: "bob@example.com",
      before: { role: "viewer" },
      after: { role: "operator" },
    },
  ]);
  const ids = async (query) => (await app.ok("GET", `/api/audit?${query}`)).items.map((entry) => entry.id);
  expect(await ids(`cursor=${page.next_cursor}`)).toEqual(["3", "2", "1"]);
  expect(await ids("action=user")).toEqual(["4", "2", "1"]);
  expect(await ids("action=user.create&subject=bob@example.com")).toEqual(["2"]);
  expect(await ids("actor=ann@example.com")).toEqual(["4"]);
  expect(await ids("q=ANN")).toEqual(["4", "1"]);
  expect(await ids("q=%25")).toEqual([]);
  expect(await ids("q=%5C")).toEqual([]);
});

test("the search finds the words that a row shows", async () => {
  const app = await startApp();
  await addToken(app, "ingest");
  await app.ok("POST", "/api/pairs", { uid: "p1", label: "Holiday Photos" });
  await app.sql(
    `insert into audit_entries (actor, actor_kind, action, subject, after)
     values ('ann', 'user', 'delivery.replay', 'pair:p1|nas', '{"delivery": "d-4711"}')`,
  );
  const found = async (q) => (await app.ok("GET", `/api/audit?q=${q}`)).items.map((entry) => entry.action);
  expect(await found("made a token")).toEqual(["token.create"]);
  expect(await found("holiday")).toEqual(["delivery.replay", "pair.create"]);
  for (const q of ["nas at pair Holiday Photos", "Replayed ann", "d-4711"]) {
    expect(await found(q), q).toEqual(["delivery.replay"]);
  }
});

test("a change that cannot be audited is not made", async () => {
  const app = await startApp({ TIERHOOK_LOG_LEVEL: "silent" });
  await app.sql("alter table audit_entries add check (false)");
  expect((await app.call("POST", "/api/tokens", { name: "unseen", role: "admin" })).status).toBe(500);
  expect(await app.sql("select from api_tokens")).toEqual([]);
});
