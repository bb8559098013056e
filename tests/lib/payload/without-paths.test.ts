import { createHmac } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { CATALOGUE, catalogueEntry, exampleEvent } from "@/lib/events/catalogue/catalogue";
import { DELETION, FIXTURES, OPTIONS, render, SEEDED, sent, sentData, stored } from "./support";

const PRIVATE = { include_paths: false };
const hash = (path) => createHmac("sha256", OPTIONS.pathKey).update(path).digest("hex");

test("the daemon's events match their golden file", async () => {
  const bodies = FIXTURES.map((event) => `${render(event, PRIVATE).body}\n`).join("");
  await expect(bodies).toMatchFileSnapshot("golden/without-paths.jsonl");
  expect(bodies).not.toMatch(/home|srv|taxes|Ferien|letters|notes|scans|video|Media|abc123/);
});

test("a blocked deletion keeps its figures, in both shapes", () => {
  const figures = { direction: "remote", count: 4213, limit: 100, tracked: 5001, ratio: 0.84, sample_truncated: true };
  const breach = { ...figures, sample: ["a"] };
  expect(sent(stored("deletion.blocked", { ...breach, message: "m" }), PRIVATE).data).toEqual(figures);
  expect(sent(stored("deletion.blocked", { breaches: [breach, "a", ["b"]] }), PRIVATE).data).toEqual({
    breaches: [figures],
  });
});

test("the scope keeps the pair's id and the account", () => {
  const { pair_id, account } = JSON.parse(DELETION.scope);
  expect(sent(DELETION, PRIVATE).scope).toEqual({ pair_id, account });
});

test.each([
  ["scans/receipt.png", ".png"],
  ["a.tar.gz", ".gz"],
  ["v1.2/README", ""],
  ["home/.netrc", ""],
  ["letter to Dr.Smith about it", ""],
  ["plan.confidential", ""],
])("the file %s becomes a keyed hash and %j", (path, extension) => {
  expect(sent(stored("file.moved", { path, size: 5 }), PRIVATE).data).toEqual({
    size: 5,
    path_sha256: hash(path),
    extension,
  });
});

test("a transfer's size is its total", () => {
  expect(sent(FIXTURES[6], PRIVATE).data.size).toBe(734003200);
});

test("numbers keep their text, and only the catalogue's are kept", () => {
  const data = '{"uploaded":9007199254740993,"secret.txt":1,"constructor":2,"duration_seconds":1.0}';
  expect(sentData(stored("sync.completed", data), PRIVATE)).toBe(
    '{"uploaded":9007199254740993,"duration_seconds":1.0}',
  );
});

test("an unknown type keeps nothing, and Tierhook's own events everything", () => {
  expect(sentData(stored("backup.done", { id: 1, count: 2, path: "a.txt" }), PRIVATE)).toBe("{}");
  const own = exampleEvent(catalogueEntry("tierhook.target.down"));
  expect(render(own, PRIVATE)).toEqual(render(own));
});

test("a producer's event with one of Tierhook's own types keeps only that type's figures", () => {
  const event = stored("tierhook.target.down", { waiting: 1, path: "a/b", cause: "a/b" }, { scope: DELETION.scope });
  expect(sentData(event, PRIVATE)).toBe('{"waiting":1}');
  expect(render(event, PRIVATE).body).not.toContain("Documents");
});

test("a path gets through in no member, of no kind, in no format", () => {
  const path = fc.constantFrom("/home/SECRET/a.txt", "C:\\SECRET\\a.txt", "dir/SECRET");
  const names = CATALOGUE.flatMap(({ schema }) => Object.keys(schema.properties));
  const around = ["app", "version", "instance_id", "pair_id", "pair_label", "account", "provider", "email", "x/SECRET"];
  const key = fc.oneof(fc.constantFrom(...names), fc.constantFrom(...around, "breaches", "id", "phase", "account_id"));
  const { object } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, path, fc.nat(), fc.array(tie("value"), { maxLength: 2 }), tie("object")),
    object: fc.dictionary(key, tie("value"), { maxKeys: 6 }),
  }));
  const type = fc.constantFrom("other", ...CATALOGUE.filter(({ own }) => !own).map((entry) => entry.type));
  const template = "{{ source }}{{ scope }}{{ data }}{{ message }}";
  fc.assert(
    fc.property(type, object, object, object, (type, data, source, scope) => {
      const event = stored(type, data, { source: JSON.stringify(source), scope: JSON.stringify(scope) });
      for (const format of ["envelope", "ntfy", "gotify", "slack", "discord", "template"]) {
        expect(render(event, { ...PRIVATE, format, template, content_type: "text/plain" }).body).not.toContain(
          "SECRET",
        );
      }
    }),
    SEEDED,
  );
});

test("a bare file name, an escaped slash or a repeated key hides nothing", () => {
  const data =
    '{"phase":"scan","phase":"reading tax.pdf","id":"tax.pdf","direction":"a\\u002fb","account_id":"tax.pdf"}';
  expect(sentData(stored("sync.failed", data), PRIVATE)).toBe('{"phase":"scan"}');
});
