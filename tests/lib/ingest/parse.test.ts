import fc from "fast-check";
import { expect, test } from "vitest";
import { parseEvents } from "@/lib/ingest/parse";
import { toUtcMilliseconds } from "@/lib/ingest/schemas";

const NOW = new Date("2026-01-02T03:04:05.678Z");
const parse = (body) => parseEvents(typeof body === "string" ? body : JSON.stringify(body), NOW.getTime());

function refusalOf(body) {
  try {
    parse(body);
  } catch (error) {
    return error;
  }
}

test("only the type is required", () => {
  expect(parse({ event: "a.b", data: null, event_id: "", scope: null, extra: [1] })).toMatchObject([
    {
      type: "a.b",
      event_id: expect.stringMatching(/^[\da-f-]{36}$/),
      occurred_at: NOW.toISOString(),
      correlation_id: null,
      source: "{}",
      scope: "{}",
      data: "{}",
      subject: { pair: null, account: null },
    },
  ]);
});

test("data is the very text that came in, wherever it stands", () => {
  const layout = fc.tuple(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 4 })), fc.nat(2), fc.jsonValue());
  fc.assert(
    fc.property(layout, ([value, indent, decoy]) => {
      const data = JSON.stringify(value, null, indent);
      const before = JSON.stringify({ data: decoy });
      const [one, two] = parse(`[{"x":${before},"d\\u0061ta": ${data} ,"event":"a"},{"event":"b","y":${before}}]`);
      expect([one.data, two.data]).toEqual([data, "{}"]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a body is taken as JSON exactly when JSON.parse takes it", () => {
  const pieces = [...'{}[],:"\\ \t\n\v\u00a0\u0001-+.019eEux/', "true", "null", '"a"', "\\u00", "NaN", "//"];
  const values = fc.array(fc.constantFrom(...pieces), { maxLength: 7 }).map((parts) => parts.join(""));
  fc.assert(
    fc.property(values, (value) => {
      const body = `{"event":"a","data":{"v":${value}}}`;
      let valid = true;
      try {
        JSON.parse(body);
      } catch {
        valid = false;
      }
      expect(refusalOf(body) === undefined).toBe(valid);
    }),
    { seed: 1, numRuns: 20000 },
  );
});

test("empty means absent in the scope", () => {
  const scope = { pair_id: "", pair_label: "/srv", account: { provider: "nextcloud", email: "" }, local_path: null };
  expect(parse({ event: "a", scope })).toMatchObject([
    { scope: '{"pair_label":"/srv"}', subject: { pair: null, account: null } },
  ]);
});

test.each([
  ["2026-08-20T14:34:56.789999+02:00", "2026-08-20T12:34:56.789Z"],
  ["2026-08-20t12:34:56z", "2026-08-20T12:34:56.000Z"],
  ["2026-08-20 00:04:56.5-09:30", "2026-08-20T09:34:56.500Z"],
  ["2016-12-31T23:59:60Z", "2016-12-31T23:59:59.999Z"],
  ["2026-08-20T12:34:56+0100", "2026-08-20T11:34:56.000Z"],
  ["2026-08-20 12:34:56.25-03", "2026-08-20T15:34:56.250Z"],
  ["2026-08-20T12:34:56,123456789+01:00", "2026-08-20T11:34:56.123Z"],
  ["2026-08-20 12:34:56 +0200 CEST", "2026-08-20T10:34:56.000Z"],
  ["2026-08-20 12:34:56 UTC", "2026-08-20T12:34:56.000Z"],
  ["2026-08-20T12:34+02:00[Europe/Paris]", "2026-08-20T10:34:00.000Z"],
  ["20260820T123456Z", "2026-08-20T12:34:56.000Z"],
  ["Thu, 6 Aug 2026 12:34:56 -0530", "2026-08-06T18:04:56.000Z"],
  ["Thu, 06 Foo 2026 12:34:56 GMT", null],
  ["2026-08-20 12:34:56 CST", null],
  ["2026-02-30T00:00:00Z", null],
  ["2026-08-20T24:00:00Z", null],
  ["2026-08-20T12:34:56+25:00", null],
  ["2026-08-20T12:34:56", null],
  ["0000-01-01T00:00:00Z", null],
  ["yesterday", null],
])("the time %s is %s", (text, expected) => {
  expect(toUtcMilliseconds(text)).toBe(expected);
});

const nested = (levels) => `{"event":"a","data":{"v":${"[".repeat(levels - 2)}${"]".repeat(levels - 2)}}}`;

test.each([
  ["", 400, "value expected at line 1"],
  ['{"event":"a",\n"data":{oops}}', 400, "line 2, column 9"],
  ['{"event":"a"}\n{"event":"b"}', 400, "one JSON array"],
  ['"sync.completed"', 422, "An event is a JSON object"],
  ['[{"event":"a"},[]]', 422, "1: An event is a JSON object"],
  ['[{"event":"a"},{"event":"a"},{}]', 422, "2.event: Is required"],
  ['{"event":"a b"}', 422, "event: Must be 1 to 128"],
  ['{"event":"a","event_id":"x/y"}', 422, "event_id: Must be at most 128 of"],
  ['{"event":"a","occurred_at":"soon"}', 422, "occurred_at: Must be an RFC 3339"],
  ['{"event":"a","data":[1]}', 422, "data: Must be an object"],
  ['{"event":"a","scope":{"account":{"email":5}}}', 422, "scope.account.email: Must be a string"],
  [nested(65), 422, "limit of 64"],
  [nested(100000), 422, "limit of 64"],
  [JSON.stringify(Array(1001).fill({ event: "a" })), 422, "limit of 1,000"],
])("refusal %#", (body, status, words) => {
  expect(refusalOf(body)).toMatchObject({ status, message: expect.stringContaining(words) });
});

test("a body that is cut short is not told to be an array", () => {
  expect(refusalOf('{"event":"a"').message).not.toContain("array");
});

test("what is exactly at a limit is taken", () => {
  expect(parse(`[${nested(64)}]`)).toHaveLength(1);
  expect(parse(Array(1000).fill({ event: "a" }))).toHaveLength(1000);
});
