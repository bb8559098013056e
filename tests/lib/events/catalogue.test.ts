import { build } from "esbuild";
import { expect, test } from "vitest";
import { z } from "zod";
import { CATALOGUE, catalogueEntry, isOwn, isPriority } from "@/lib/events/catalogue/catalogue";
import { FIXTURES } from "@/tests/lib/payload/support";

const accepts = (type, data) => z.fromJSONSchema(catalogueEntry(type).schema).safeParse(data).success;
const types = CATALOGUE.map(({ type }) => type);

test.each(CATALOGUE)("the example of $type fits its schema", ({ type, schema, example }) => {
  expect(accepts(type, example)).toBe(true);
  expect(Object.keys(schema.properties)).toEqual(expect.arrayContaining(Object.keys(example)));
});

test.each(FIXTURES)("the daemon's $type fits its schema", ({ type, data }) => {
  expect(accepts(type, JSON.parse(data))).toBe(true);
});

test("a schema refuses a member of the wrong kind", () => {
  expect(accepts("sync.completed", { errors: "3" })).toBe(false);
  expect(accepts("deletion.blocked", { breaches: [{ sample: [1] }] })).toBe(false);
});

test("marks priority, high-volume and own types", () => {
  const own = [
    "tierhook.target.down",
    "tierhook.target.recovered",
    "tierhook.delivery.dead_lettered",
    ...[
      "backup.failed",
      "backup.recovered",
      "disk.low",
      "disk.full",
      "disk.recovered",
      "watch.missed",
      "watch.recovered",
    ].map((type) => `tierhook.${type}`),
  ];
  expect(types.filter(isOwn)).toEqual(own);
  expect(types.filter(isPriority)).toEqual(["deletion.blocked", "sync.failed", "account.auth_failed", ...own]);
  expect(types.filter((type) => catalogueEntry(type).high_volume)).toEqual(
    types.filter((type) => /^(file|transfer)\./.test(type)),
  );
  expect(isPriority("constructor")).toBe(false);
});

test("the catalogue and the presets bundle for a browser, without any package", async () => {
  const entryPoints = ["lib/events/catalogue/catalogue.ts", "lib/payload/formats/index.ts"];
  const { metafile } = await build({ entryPoints, bundle: true, write: false, outdir: "out", metafile: true });
  expect(Object.keys(metafile.inputs).filter((path) => !path.startsWith("lib/"))).toEqual([]);
});
