import { expect, test } from "vitest";
import { bootstrapAccess } from "@/lib/access/bootstrap";
import { PASSWORD, signedIn } from "@/tests/support/access";
import { startApp } from "@/tests/support/app";

test("only the set-up link makes the first admin, and a race makes one", async () => {
  const app = await startApp();
  const { setupPath } = await bootstrapAccess(app.ctx);
  expect(await bootstrapAccess(app.ctx)).toEqual({ setupPath });
  const link = new URL(setupPath, app.url).searchParams.get("token");
  const setUp = (token, name) =>
    app.call("POST", "/api/setup", { token, email: `${name}@example.com`, password: PASSWORD }, { token: null });

  for (const token of ["", "0".repeat(32)]) expect((await setUp(token, "eve")).status).toBe(403);
  const answers = await Promise.all([..."abcde"].map((name) => setUp(link, name)));
  expect(answers.map(({ status }) => status).sort()).toEqual([201, 409, 409, 409, 409]);
  expect(await app.sql("select role from users")).toEqual([{ role: "admin" }]);
  expect(await bootstrapAccess(app.ctx)).toEqual({ setupPath: null });
});

test("the settings make the first admin once, and do not undo a later change", async () => {
  const app = await startApp({ TIERHOOK_ADMIN_EMAIL: "Ann@example.com", TIERHOOK_ADMIN_PASSWORD: PASSWORD });
  const starts = await Promise.all([bootstrapAccess(app.ctx), bootstrapAccess(app.ctx)]);
  expect(starts).toEqual([{ setupPath: null }, { setupPath: null }]);
  const me = await app.ok("GET", "/api/me", undefined, await signedIn(app, "ann@example.com"));
  expect(me.role).toBe("admin");

  await app.ok("PATCH", `/api/users/${me.id}`, { password: "changed since" });
  await bootstrapAccess(app.ctx);
  await app.ok("GET", "/api/me", undefined, await signedIn(app, "ann@example.com", "changed since"));
});

test("a weak password in the settings stops the start, by name", async () => {
  const { ctx } = await startApp();
  Object.assign(ctx.settings, { TIERHOOK_ADMIN_EMAIL: "ann@example.com", TIERHOOK_ADMIN_PASSWORD: "short" });
  await expect(bootstrapAccess(ctx)).rejects.toThrow("TIERHOOK_ADMIN_PASSWORD: Use at least 8 characters.");
});
