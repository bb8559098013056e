import { expect, test } from "vitest";
import { signInWithPassword } from "@/lib/access/sign-in";
import { resetPassword } from "@/lib/access/users";
import { addUser, PASSWORD } from "@/tests/support/access";
import { startApp } from "@/tests/support/app";

const email = "kim@example.com";

async function start() {
  const app = await startApp();
  await addUser(app, email);
  const attempt = (given = {}) =>
    signInWithPassword(app.ctx, { email, password: PASSWORD, address: "10.0.0.1", ...given }).then(
      (result) => (result ? "in" : "wrong"),
      (error) => error.code,
    );
  return { app, attempt };
}

test("five wrong passwords stop that address, even when they come at once, and no other", async () => {
  const { attempt } = await start();
  const results = await Promise.all(Array.from({ length: 20 }, () => attempt({ password: "a guess" })));
  expect(results.filter((result) => result === "wrong")).toHaveLength(5);
  expect(await attempt()).toBe("too_many_requests");
  expect(await attempt({ address: "10.0.0.2" })).toBe("in");
});

test("right passwords are not counted", async () => {
  const { attempt } = await start();
  for (let n = 0; n < 7; n++) expect(await attempt()).toBe("in");
});

test("an unknown email is answered and throttled as a known one is", async () => {
  const { attempt } = await start();
  for (let n = 0; n < 5; n++) expect(await attempt({ email: "who@example.com" })).toBe("wrong");
  expect(await attempt({ email: "WHO@example.com" })).toBe("too_many_requests");
  expect(await attempt({ email: "nul\0@example.com" })).toBe("wrong");
});

test("one address cannot go through many emails", async () => {
  const { app, attempt } = await start();
  for (let n = 0; n < 30; n++) expect(await attempt({ email: `user${n}@example.com` })).toBe("wrong");
  expect(await attempt({ email: "next@example.com" })).toBe("too_many_requests");
  // One for each email that was checked, twice, and one for the address: a refused try leaves nothing.
  expect(await app.sql("select from failed_sign_ins")).toHaveLength(61);
});

test("guesses from many addresses are stopped, but not a known browser, nor anyone after a reset", async () => {
  const { app, attempt } = await start();
  const { browserMark } = await signInWithPassword(app.ctx, { email, password: PASSWORD, address: "10.0.0.1" });
  for (let n = 0; n < 30; n++) await attempt({ password: "a guess", address: `10.0.1.${n}` });
  expect(await attempt()).toBe("too_many_requests");
  expect(await attempt({ browserMark: "made up" })).toBe("too_many_requests");
  expect(await attempt({ browserMark })).toBe("in");

  await resetPassword(app.ctx, email, "a new password");
  expect(await attempt({ password: "a new password" })).toBe("in");
});

test("another web process knows the failures, until their five minutes are over and their rows go", async () => {
  const { app, attempt } = await start();
  for (let n = 0; n < 5; n++) await attempt({ password: "a guess" });
  const { ctx } = await startApp({ DATABASE_URL: app.ctx.db.url }, app.ctx.keyring);
  const there = signInWithPassword(ctx, { email, password: PASSWORD, address: "10.0.0.1" });
  await expect(there).rejects.toMatchObject({ code: "too_many_requests" });

  await app.sql("update failed_sign_ins set expires_at = now()");
  expect(await attempt()).toBe("in");
  expect(await app.sql("select from failed_sign_ins")).toEqual([]);
});
