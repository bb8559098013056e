import { readdirSync, readFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { routes } from "@/server/api/routes";
import { addToken, addUser } from "@/tests/support/access";
import { createInstall } from "@/tests/support/processes";
import { visitor } from "@/tests/support/visitor";
import { PAGES } from "./pages";

// The policy, written apart from the route table: a viewer reads, an admin writes, and these are the exceptions.
const EXCEPTIONS = {
  open: ["GET /healthz", "POST /api/setup"],
  ingest: ["POST /api/events"],
  viewer: ["PUT /api/me/password"],
  operator: [
    "POST /api/webhooks/test",
    "PATCH /api/targets/{id}",
    "POST /api/deliveries/{id}/replay",
    "POST /api/deliveries/replay",
    "POST /api/deliveries/discard",
    "POST /api/targets/{id}/backfill",
    "DELETE /api/jobs/{id}",
    "POST /api/emergency",
    "DELETE /api/emergency",
    "DELETE /api/refusals",
    "POST /api/problems/{id}/acknowledge",
    "POST /api/problems/{id}/close",
    "GET /api/mutes/matches",
    "POST /api/mutes",
    "DELETE /api/mutes/{id}",
  ],
  admin: [
    "GET /api/config",
    "GET /api/scopes/deletion",
    "GET /api/sources/{id}/deletion",
    "GET /api/users",
    "GET /api/sign-in-requests",
    "GET /api/tokens",
    "GET /api/audit",
    "GET /api/storage",
  ],
};
const MAY = {
  nobody: ["open"],
  ingest: ["open", "ingest"],
  viewer: ["open", "viewer"],
  operator: ["open", "viewer", "operator"],
  admin: ["open", "ingest", "viewer", "operator", "admin"],
};
const OPEN_PAGES = ["/login", "/setup"];

const install = await createInstall();
afterAll(() => install.close());
await install.start("serve");
await install.ok("PUT", "/api/webhooks", { targets: [{ name: "hook", url: "http://127.0.0.1:9/", events: ["*"] }] });

const callers = [["nobody", "no credential", visitor(install.url)]];
for (const role of ["admin", "operator", "viewer", "ingest"]) {
  callers.push([role, "token", visitor(install.url, { authorization: `Bearer ${await addToken(install, role)}` })]);
  if (role === "ingest") continue;
  const browser = visitor(install.url);
  await browser.signIn((await addUser(install, `${role}@example.com`, role)).email);
  callers.push([role, "cookie", browser]);
}

test.each(callers)("every route lets %s (%s) do what the role may, and no more", async (role, _by, caller) => {
  for (const { method, path } of routes) {
    const name = `${method} ${path}`;
    const needed =
      Object.keys(EXCEPTIONS).find((key) => EXCEPTIONS[key].includes(name)) ?? (method === "GET" ? "viewer" : "admin");
    // An id that names nothing, and a body that no route takes, so that who is let in changes nothing.
    const { status } = await caller.visit(path.replace(/\{\w+\}/g, "999"), {
      method,
      json: method === "GET" ? undefined : 0,
    });
    if (MAY[role].includes(needed)) expect.soft([200, 400, 404, 422], name).toContain(status);
    else expect.soft(status, name).toBe(role === "nobody" ? 401 : 403);
  }
});

test("an operator may pause and test a saved target, but not change one or test another", async () => {
  const [, , operator] = callers.find(([role]) => role === "operator");
  const status = async (method, path, json) => (await operator.visit(path, { method, json })).status;
  const url = "http://127.0.0.1:9/other";
  expect(await status("PATCH", "/api/targets/1", { state: "paused" })).toBe(200);
  expect(await status("PATCH", "/api/targets/1", { state: "active", url })).toBe(403);
  expect(await status("POST", "/api/webhooks/test", { name: "hook", target: { url } })).toBe(403);
});

test.each(callers)("every page takes %s (%s) in only when signed in", async (_role, by, caller) => {
  const guarded = PAGES.filter((page) => !OPEN_PAGES.includes(page));
  expect(guarded).toContain("/");
  for (const page of guarded) {
    const { status, headers } = await caller.visit(page.replace("{id}", "1"));
    if (by === "cookie") expect.soft(status, page).toBe(200);
    else expect.soft({ status, to: headers.location?.split("?")[0] }, page).toEqual({ status: 307, to: "/login" });
  }
});

test("each page checks the role itself, since Next can render it without its layout, and Next serves nothing else", () => {
  const files = readdirSync("app", { recursive: true }).filter((file) => /\.tsx?$/.test(file));
  const source = (file) => readFileSync(`app/${file}`, "utf8");
  const unguarded = files.filter(
    (file) => file.endsWith("page.tsx") && !/await requireUser\(|export default forUsers\(/.test(source(file)),
  );
  expect(unguarded.sort()).toEqual(["login/page.tsx", "setup/page.tsx"]);
  expect(files.filter((file) => /route\.tsx?$/.test(file) || source(file).includes('"use server"'))).toEqual([
    "api/auth/[...nextauth]/route.ts",
  ]);
});
