import { expect, test } from "vitest";
import { signInWithPassword } from "@/lib/access/sign-in";
import { resetPassword } from "@/lib/access/users";
import { addUser, PASSWORD, signedIn } from "@/tests/support/access";
import { startApp } from "@/tests/support/app";

test("users are listed newest first, and a password is stored as argon2id and never shown", async () => {
  const app = await startApp();
  await addUser(app, " Ann@Example.com ");
  await addUser(app, "bob@nas", "viewer");
  const first = await app.ok("GET", "/api/users?limit=1");
  const second = await app.ok("GET", `/api/users?limit=1&cursor=${first.next_cursor}`);
  expect(first.items).toEqual([
    {
      id: "2",
      email: "bob@nas",
      role: "viewer",
      has_password: true,
      linked: false,
      created_at: expect.any(String),
      last_sign_in_at: null,
    },
  ]);
  expect(second).toMatchObject({ items: [{ email: "ann@example.com" }], next_cursor: null });
  const [{ password_hash }] = await app.sql("select password_hash from users");
  expect(password_hash).toMatch(/^\$argon2id\$/);
});

test("a user who cannot be is refused", async () => {
  const app = await startApp();
  const add = (user) =>
    app.call("POST", "/api/users", { email: "b@example.com", role: "viewer", password: PASSWORD, ...user });
  await addUser(app, "ann@example.com");
  expect((await add({ email: "ANN@example.com" })).body.code).toBe("already_exists");
  for (const wrong of [{ email: "nobody" }, { role: "ingest" }, { password: "short" }, { password: undefined }]) {
    expect((await add(wrong)).body.errors).toMatchObject([{ path: Object.keys(wrong)[0] }]);
  }
  for (const id of ["2", "x", "99999999999999999999", "-1"]) {
    expect((await app.call("DELETE", `/api/users/${id}`)).status).toBe(404);
  }
  expect((await app.call("GET", "/api/users?cursor=x")).status).toBe(422);
});

test("a new role, a new password and a removal each hold at the next request", async () => {
  const app = await startApp();
  await addUser(app, "ann@example.com");
  const { id } = await addUser(app, "bob@example.com");
  const bob = await signedIn(app, "bob@example.com");
  expect((await app.call("GET", "/api/users", undefined, bob)).status).toBe(200);

  await app.ok("PATCH", `/api/users/${id}`, { role: "viewer" });
  expect((await app.call("GET", "/api/users", undefined, bob)).status).toBe(403);
  expect(await app.ok("GET", "/api/me", undefined, bob)).toMatchObject({ kind: "user", id, role: "viewer" });

  await app.ok("PATCH", `/api/users/${id}`, { password: "another password" });
  expect((await app.call("GET", "/api/me", undefined, bob)).status).toBe(401);

  const again = await signedIn(app, "bob@example.com", "another password");
  await app.ok("GET", "/api/me", undefined, again);
  await app.ok("DELETE", `/api/users/${id}`);
  expect((await app.call("GET", "/api/me", undefined, again)).status).toBe(401);
});

test("a session ends when its time is up", async () => {
  const app = await startApp();
  await addUser(app, "ann@example.com");
  const ann = await signedIn(app, "ann@example.com");
  await app.sql("update sessions set expires_at = now()");
  expect((await app.call("GET", "/api/me", undefined, ann)).status).toBe(401);
});

test("the last admin stays, also when every admin is removed or demoted at once", async () => {
  const app = await startApp();
  const admins = [];
  for (const name of "abcdef") admins.push(await addUser(app, `${name}@example.com`));
  const answers = await Promise.all(
    admins.map(({ id }, n) =>
      n % 2 ? app.call("DELETE", `/api/users/${id}`) : app.call("PATCH", `/api/users/${id}`, { role: "viewer" }),
    ),
  );
  expect(answers.filter(({ status }) => status >= 300)).toMatchObject([{ status: 409 }]);
  expect(await app.sql("select from users where role = 'admin'")).toHaveLength(1);
});

test("changing one's own password needs the current one, keeps this session and ends the others", async () => {
  const app = await startApp();
  await addUser(app, "ann@example.com");
  const [here, elsewhere] = [await signedIn(app, "ann@example.com"), await signedIn(app, "ann@example.com")];
  const change = (current_password, options?) =>
    app.call("PUT", "/api/me/password", { current_password, new_password: "caf\u00e9 au lait" }, options);

  expect((await change("a guess", here)).body.errors).toMatchObject([{ path: "current_password" }]);
  expect((await change(PASSWORD)).status).toBe(409);
  expect((await change(PASSWORD, here)).status).toBe(204);
  expect((await app.call("GET", "/api/me", undefined, here)).status).toBe(200);
  expect((await app.call("GET", "/api/me", undefined, elsewhere)).status).toBe(401);
  const signIn = (password) => signInWithPassword(app.ctx, { email: "ann@example.com", password, address: "::1" });
  expect(await signIn(PASSWORD)).toBeNull();
  expect(await signIn("cafe\u0301 au lait")).not.toBeNull();

  for (let n = 0; n < 5; n++) await change("a guess", here);
  const refused = await change("a guess", here);
  expect(refused.status).toBe(429);
  expect(Number(refused.headers.get("retry-after"))).toBeGreaterThan(60);
});

test("an admin who edits their own user needs the current password too", async () => {
  const app = await startApp();
  const [{ id }, bob] = [await addUser(app, "ann@example.com"), await addUser(app, "bob@example.com")];
  const ann = await signedIn(app, "ann@example.com");
  const change = (who, current_password?) =>
    app.call("PATCH", `/api/users/${who}`, { password: "a new password", current_password }, ann);
  for (const given of [undefined, "a guess"]) {
    expect((await change(id, given)).body.errors).toMatchObject([{ path: "current_password" }]);
  }
  expect((await change(id, PASSWORD)).status).toBe(200);
  expect((await change(bob.id)).status).toBe(200);
});

test("a token names its maker, and is revoked with a demotion or a removal that names it", async () => {
  const app = await startApp();
  const { id } = await addUser(app, "ann@example.com");
  const make = (name, as) => app.ok("POST", "/api/tokens", { name, role: "admin" }, as);
  const ann = await signedIn(app, "ann@example.com");
  const [first, kept] = [await make("first", ann), await make("kept", ann)];
  const second = await make("second", { token: first.token });
  expect([first, second]).toMatchObject([
    { made_by: "ann@example.com", user_id: id },
    { made_by: "first", user_id: id },
  ]);
  const works = async ({ token }) => (await app.call("GET", "/api/me", undefined, { token })).status === 200;
  const demote = () => app.call("PATCH", `/api/users/${id}`, { role: "viewer", revoke_tokens: [first.id] });

  expect([(await demote()).status, await works(first)]).toEqual([409, true]);
  await addUser(app, "bob@example.com");
  expect([(await demote()).status, await works(first), await works(second)]).toEqual([200, false, true]);
  expect((await app.call("DELETE", `/api/users/${id}?revoke_tokens=true`)).status).toBe(422);
  await app.ok("DELETE", `/api/users/${id}?revoke_tokens=${first.id},${second.id}`);
  expect([await works(second), await works(kept)]).toEqual([false, true]);
  expect((await app.ok("GET", "/api/tokens")).items).toMatchObject([{ made_by: "ann@example.com", user_id: null }]);
});

test("a reset names an email that is not a user's", async () => {
  const { ctx } = await startApp();
  await expect(resetPassword(ctx, "who@example.com", PASSWORD)).rejects.toThrow("There is no user who@example.com.");
});

test("a script with an admin token may add its users in any order", async () => {
  const app = await startApp();
  const viewer = { email: "b@example.com", role: "viewer", password: PASSWORD };
  expect((await app.call("POST", "/api/users", viewer)).status).toBe(201);
});
