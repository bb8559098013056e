import { expect, test } from "vitest";
import { actorOfSession } from "@/lib/access/sign-in";
import { signInWithOidc } from "@/lib/access/single-sign-on";
import { addUser } from "@/tests/support/access";
import { startApp } from "@/tests/support/app";

const email = "kim@example.com";
const WAITS = { refusal: "NeedsApproval", request: expect.any(String) };

async function start() {
  const app = await startApp();
  const { id } = await addUser(app, email);
  const signIn = (claims?) =>
    signInWithOidc(app.ctx, { iss: "https://id.test", sub: "kim", email, email_verified: true, ...claims });
  const requests = async () => (await app.ok("GET", "/api/sign-in-requests")).items;
  return { app, id, signIn, requests };
}

test("a first sign-in needs a listed, verified email and nothing that only looks like it", async () => {
  const { signIn, requests } = await start();
  for (const email_verified of [false, "false", undefined]) expect(await signIn({ email_verified })).toEqual(WAITS);
  expect(await requests()).toMatchObject([{ email, subject: "kim", email_verified: false, replaces: false }]);
  for (const other of ["\u212Aim@example.com", undefined]) {
    expect(await signIn({ email: other })).toEqual({ refusal: "NoEmail" });
  }
  expect(await signIn({ email: "who@example.com" })).toEqual({ refusal: "NotListed" });
  expect(await signIn({ email: "Kim@Example.com" })).toHaveProperty("sessionId");
  expect(await requests()).toEqual([]);
});

test("a linked user is known by issuer and subject, and their email lets nobody else in", async () => {
  const { app, id, signIn, requests } = await start();
  await addUser(app, "ann@example.com");
  await signIn();
  const { sessionId } = await signIn({ email: "ann@example.com" });
  expect(await actorOfSession(app.ctx, sessionId)).toMatchObject({ name: email });
  expect(await signIn({ iss: "https://other.test" })).toEqual(WAITS);
  const { request } = await signIn({ sub: "heir" });
  expect(await requests()).toMatchObject([{ id: request, replaces: true }, { issuer: "https://other.test" }]);

  await app.ok("POST", `/api/sign-in-requests/${request}/approve`);
  expect(await actorOfSession(app.ctx, sessionId)).toBeNull();
  expect(await signIn()).toEqual(WAITS);
  const heir = await signIn({ sub: "heir", email: undefined });
  expect(await actorOfSession(app.ctx, heir.sessionId)).toMatchObject({ name: email });

  await app.ok("DELETE", `/api/users/${id}/link`);
  expect(await actorOfSession(app.ctx, heir.sessionId)).toBeNull();
  expect(await signIn({ sub: "heir", email_verified: false })).toEqual(WAITS);
});

test("a user has five requests at most, and one that is declined or a week old cannot be approved", async () => {
  const { app, signIn, requests } = await start();
  for (const sub of "abcdefg") await signIn({ sub, email_verified: false });
  const waiting = await requests();
  expect(waiting.map(({ subject }) => subject).join("")).toBe("gfedc");
  const approve = async ({ id }) => (await app.call("POST", `/api/sign-in-requests/${id}/approve`)).status;
  await app.ok("DELETE", `/api/sign-in-requests/${waiting[0].id}`);
  expect(await approve(waiting[0])).toBe(404);
  await app.sql("update sign_in_requests set asked_at = now() - interval '8 days'");
  expect([await approve(waiting[1]), await requests()]).toEqual([404, []]);
});
