import fc from "fast-check";
import { expect, test } from "vitest";
import { formatJson, jsonFields } from "@/components/ui/show-json";

test("indenting gives what JSON.stringify would, for values that it keeps", () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: "binary" }), (value) => {
      expect(formatJson(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
    }),
    { seed: 1 },
  );
});

test("indenting keeps digits, escapes and the order of keys", () => {
  expect(formatJson('{"b":9007199254740993, "1":1.50e400,"s":"\\u0000 \\ud83d{,:"}')).toBe(
    '{\n  "b": 9007199254740993,\n  "1": 1.50e400,\n  "s": "\\u0000 \\ud83d{,:"\n}',
  );
});

test("text that is not JSON stays as it is", () => {
  expect(formatJson("Synced: 3 files, {ok}")).toBe("Synced: 3 files, {ok}");
});

test("fields have paths, exact numbers, and visible control characters", () => {
  const text =
    '{"n":9007199254740993,"files":{"up":["a 🌊","b\\u0000\\ud83d\\u202e"],"none":[]},"o":{"x":1},"list":[{"x":""}],"__proto__":null}';
  expect(jsonFields(text)).toEqual([
    { path: "n", values: ["9007199254740993"] },
    { path: "files.up", values: ["a 🌊", "b\\u0000\\ud83d\\u202e"] },
    { path: "files.none", values: [] },
    { path: "o.x", values: ["1"] },
    { path: "list[0].x", values: ['""'] },
    { path: "__proto__", values: ["null"] },
  ]);
  expect(jsonFields("{}")).toEqual([]);
});
