import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { TierhookError } from "@/lib/base/errors";
import { routes } from "@/server/api/routes";
import { startApp } from "@/tests/support/app";
import { ADMIN_TOKEN } from "@/tests/support/client";

const page = readFileSync("docs/api.md", "utf8");
const quoted = (text) => [...text.matchAll(/`([^`]+)`/g)].map(([, code]) => code);

test("each example gives the answer that is shown", async () => {
  const [[, helper], ...examples] = page.matchAll(/```sh\n(.*?)```(?:\s+```json\n(.*?)```)?/gs);
  const env = { PATH: process.env.PATH, TIERHOOK_URL: (await startApp()).url, TIERHOOK_TOKEN: ADMIN_TOKEN };
  expect(examples).toHaveLength(4);
  for (const [, commands, answer] of examples) {
    const { stdout } = await promisify(execFile)("sh", ["-ec", helper + commands], { env });
    expect(JSON.parse(stdout.replace(/thk_[\w-]+/, "thk_…"))).toMatchObject(JSON.parse(answer));
  }
});

test("each listed route exists, with that role", () => {
  const rows = [...page.matchAll(/^\| `([A-Z, ]+) (\/.*`) \| (\w+) \|/gm)];
  expect(rows.length).toBeGreaterThan(15);
  for (const [, methods, paths, role] of rows) {
    for (const method of methods.split(", ")) {
      for (const path of quoted(`\`${paths}`)) {
        expect(routes.find((route) => route.method === method && route.path === path)?.role, path).toBe(role);
      }
    }
  }
});

test("each listed error code has that status", () => {
  const rows = [...page.matchAll(/^\| (\d{3}) \| (.*?) \|/gm)];
  expect(rows.length).toBeGreaterThan(10);
  for (const [, status, codes] of rows) {
    for (const code of quoted(codes)) expect(new TierhookError(code, "").status, code).toBe(Number(status));
  }
});
