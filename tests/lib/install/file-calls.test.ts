import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

/** These read /proc, or find and start PostgreSQL's programs in `serve`, which answers no request. */
const ALLOWED = ["lib/base/process.ts", "lib/install/postgres/binaries.js", "lib/install/postgres/programs.ts"];

test("no file call can block a process that serves or sends", () => {
  const sources = ["app", "lib", "server", "worker"]
    .flatMap((dir) => readdirSync(dir, { recursive: true }).map((name) => `${dir}/${name}`))
    .filter((file) => /\.(js|tsx?)$/.test(file) && !file.includes("/generated/"));
  const blocking = sources.filter((file) => /Sync\b[^;]* from "node:fs"/.test(readFileSync(file, "utf8")));
  expect(blocking.sort()).toEqual(ALLOWED);
});
