import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { createLogger } from "@/lib/base/log";
import { scrubFromLogs, scrubSettings } from "@/lib/base/scrub";
import { startApp } from "@/tests/support/app";

function logged(...args) {
  let line = "";
  createLogger("info", "test", { write: (text) => (line = text) }).error(...args);
  return line;
}

test("a line is JSON, and stays JSON when secrets are taken out", () => {
  scrubFromLogs(['pa"ss\nword', "level", "shorter-one", "shorter-one-and-more"]);
  const line = logged({ nested: ['a pa"ss\nword b'] }, "sent shorter-one-and-more");
  expect(JSON.parse(line)).toMatchObject({
    level: "error",
    name: "test",
    nested: ["a [secret] b"],
    msg: "sent [secret]",
  });
});

test("the secrets in the settings and the configuration are known", async () => {
  scrubSettings({ DATABASE_URL: "postgres://app:hidden-1@db/app", TIERHOOK_ADMIN_TOKEN: "hidden-2" });
  const app = await startApp();
  const url = "http://127.0.0.1:9/hidden-3?hidden-4";
  const target = {
    name: "a",
    url,
    events: ["*"],
    headers: { key: "hidden-5", "x-tags": "database", "x-site": "hidden-7f3a9c01b2d4" },
    auth: { mode: "bearer", token: "hidden-6" },
  };
  await app.ok("PUT", "/api/webhooks", { targets: [target] });
  await app.ok("GET", "/api/webhooks");
  expect(logged(`hidden-1 hidden-2 ${url} hidden-5 hidden-6 hidden-7f3a9c01b2d4`)).not.toContain("hidden");
  expect(logged("waiting for the database")).toContain("waiting for the database");
});

test("an error gives its fixed fields, and of a URL only the origin", () => {
  const cause = Object.assign(new TypeError("no way to https://u:private@nas.test:8/private?private"), {
    input: "private",
  });
  const line = logged({ err: Object.assign(new Error("failed", { cause }), { code: "E_X", headers: ["private"] }) });
  expect(JSON.parse(line).err).toMatchObject({
    type: "Error",
    code: "E_X",
    message: "failed",
    stack: expect.stringContaining("log.test.ts"),
    cause: { type: "TypeError", message: "no way to https://nas.test:8" },
  });
  expect(line).not.toContain("private");
});

test("errors of the database and of parsers give their code, and none of the values they quote", async () => {
  const { db } = (await startApp()).ctx;
  const failures = [
    [() => db.sql("select $1::uuid", ["private"]), "22P02"],
    [() => db.sql("insert into users (email, role) values ('private', 'private')"), "users_role_check"],
    [() => db.transaction((tx) => tx.sql("select $1::text::uuid", ["x\n    at private"])), "22P02"],
    [() => db.prisma.user.create({ data: { email: "private", role: "private" } }), "23514"],
    [() => db.prisma.user.create({ data: { email: "private" } }), "PrismaClientValidationError"],
    [async () => JSON.parse("private"), "SyntaxError"],
  ];
  for (const [fail, told] of failures) {
    const err = await fail().catch((error) => error);
    for (const line of [logged({ err }), logged(err)]) {
      expect(line).toContain(told);
      expect(line).not.toContain("private");
    }
  }
});

test.each(["setTimeout(() => { throw error })", "Promise.reject(error)"])(
  "%s is logged, and ends the process",
  (fail) => {
    const script = `import { createLogger, logUncaught } from "./lib/base/log.ts";
    import { scrubFromLogs } from "./lib/base/scrub.ts";
    scrubFromLogs(["hunter22"]);
    logUncaught(createLogger("info", "test"));
    const error = Object.assign(new Error("with hunter22"), { request: "private" });
    ${fail}`;
    const { status, stdout, stderr } = spawnSync(
      process.execPath,
      ["--import=tsx", "--input-type=module", "-e", script],
      { encoding: "utf8" },
    );
    expect({ status, stderr }).toEqual({ status: 1, stderr: "" });
    expect(JSON.parse(stdout)).toMatchObject({ level: "fatal", err: { message: "with [secret]" } });
    expect(stdout).not.toContain("private");
  },
);
