import { spawnSync } from "node:child_process";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { blockRead } from "@/server/api/client/blocks";
import { prepare, urlOf } from "@/server/api/client/calls";

test("wrong calls fail the type check, and right ones pass", () => {
  const { stdout, status } = spawnSync("node_modules/.bin/tsc", ["-p", import.meta.dirname], { encoding: "utf8" });
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 });
});

test("parameters are escaped, and only an absent one is left out", () => {
  expect(urlOf(blockRead("pair:a/b?c:$&"))).toBe("/api/pairs/a%2Fb%3Fc%3A%24%26/webhooks");
  expect(urlOf(blockRead("account::a+b@c"))).toBe("/api/accounts/webhooks?provider=&email=a%2Bb%40c");
  const events = prepare("GET /api/events", { query: { q: undefined, unwanted: false } });
  expect(urlOf(events)).toBe("/api/events?unwanted=false");
});

test("the client takes no server code along", async () => {
  const entryPoints = ["server/api/client/*.ts"];
  const { metafile } = await build({ entryPoints, bundle: true, write: false, outdir: "unused", metafile: true });
  const folders = Object.keys(metafile.inputs).map((file) => file.replace(/[^/]+$/, ""));
  expect(new Set(folders)).toEqual(new Set(["server/api/client/"]));
});
