import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { renderRequest } from "@/lib/payload/render";
import { DELETION, FIXTURES, OPTIONS, render, SEEDED, sent, sentData, stored, target } from "./support";

const paths = (count, name = "f") => Array.from({ length: count }, (_, index) => `${name}/${index}`);

describe("envelopes", () => {
  test.each([1, 2])("version %i matches its golden file", async (schemaVersion) => {
    const events = [...FIXTURES, stored("bare"), stored("traced", {}, { correlation_id: 'req "1"' })];
    const bodies = events.map((event) => `${render(event, {}, { schemaVersion }).body}\n`);
    await expect(bodies.join("")).toMatchFileSnapshot(`golden/version-${schemaVersion}.jsonl`);
  });

  test("version 2 has the same bytes on every attempt, and version 1 counts them", () => {
    const later = (schemaVersion) =>
      renderRequest([{ event: DELETION, attempt: 5 }], target(), { ...OPTIONS, schemaVersion, now: 0 }).body;
    expect(later(2)).toBe(render(DELETION, {}, { schemaVersion: 2 }).body);
    expect(JSON.parse(later(1)).delivery).toMatchObject({ attempt: 5, sent_at: "1970-01-01T00:00:00.000Z" });
  });

  test("the delivery's version beats the target's", () => {
    expect(sent(DELETION, { schema_version: 2 }).schema_version).toBe(1);
  });

  test.each([1, 3])("a batch of %i is a list of shaped envelopes", (count) => {
    const events = FIXTURES.slice(0, count);
    const batched = target({ batch: { max_events: 10, max_wait_seconds: 1 }, include_paths: false });
    const { body } = renderRequest(
      events.map((event) => ({ event, attempt: 1 })),
      batched,
      OPTIONS,
    );
    expect(JSON.parse(body)).toEqual({ events: events.map((event) => sent(event, { include_paths: false })) });
  });
});

describe("file lists", () => {
  test.each([
    [
      '{"n":3,"files":{"a":[1,2,3],"b":[4]},"files_truncated":false}',
      2,
      '{"n":3,"files":{"a":[1,2],"b":[4]},"files_truncated":true}',
    ],
    ['{"files":{"a":[1,2]}}', 1, '{"files":{"a":[1]},"files_truncated":true}'],
    ['{ "files": {"a": [1, 2]}, "x": 1.0 }', 2, '{ "files": {"a": [1, 2]}, "x": 1.0 }'],
    ['{"files":{"a":[1],"b":[]},"n":1}', 0, '{"n":1,"files_truncated":true}'],
    ['{"files":{"a":[]},"files_truncated":false}', 0, '{"files_truncated":false}'],
    ['{"files":{"a":[1],"note":"x"}}', 0, '{"files":{"note":"x"},"files_truncated":true}'],
    ['{"\\u0066iles":{"a":[1,2]}}', 1, '{"\\u0066iles":{"a":[1]},"files_truncated":true}'],
    ['{"files":[[1,2],{"a":"]"},3]}', 2, '{"files":[[1,2],{"a":"]"}],"files_truncated":true}'],
    ['{"files":7,"other":{"files":{"a":[1,2,3]}}}', 1, '{"files":7,"other":{"files":{"a":[1,2,3]}}}'],
    ['{"files":{"a":[1,2]},"files":{"a":[3,4]}}', 1, '{"files":{"a":[1]},"files":{"a":[3]},"files_truncated":true}'],
  ])("%s at %i", (data, max_files_per_event, expected) => {
    expect(sentData(stored("sync.completed", data), { max_files_per_event })).toBe(expected);
  });

  test("cutting changes no other value, key or order", () => {
    const awkward = fc.constantFrom(
      "9007199254740993",
      "1.0",
      "-0",
      "1E400",
      '"\\u0000"',
      '"\\ud83d"',
      '{ "2":1, "1":[ ] }',
    );
    const value = fc.oneof(awkward, fc.json({ maxDepth: 2, stringUnit: "binary" }));
    const key = fc.constantFrom('"2"', '"1"', '"a"', '"a"', '"__proto__"', '"\\ud83d"', '"\\"files\\""', '""');
    const members = fc.array(fc.tuple(key, value).map((pair) => pair.join(":")));
    const space = fc.constantFrom("", " ", "\r\n\t");
    fc.assert(
      fc.property(
        members,
        members,
        fc.array(value, { minLength: 2 }),
        fc.nat(),
        space,
        (before, after, list, pick, gap) => {
          const max = 1 + (pick % (list.length - 1));
          const data = (items, flag, s) =>
            `{${s}${[...before, `"files"${s}:${s}{"up":[${s}${items.join(`${s},${s}`)}]}`, `"files_truncated":${flag}`, ...after].join(`${s},${s}`)}${s}}`;
          const event = stored("x", data(list, false, gap));
          expect(sentData(event, { max_files_per_event: max })).toBe(data(list.slice(0, max), true, ""));
          expect(sentData(event, { max_files_per_event: list.length })).toBe(event.data);
        },
      ),
      SEEDED,
    );
  });

  test("50,000 paths become 100, and the count stays whole", () => {
    const { data } = sent(stored("sync.completed", { uploaded: 50_000, files: { uploaded: paths(50_000) } }));
    expect(data).toEqual({ uploaded: 50_000, files: { uploaded: paths(100) }, files_truncated: true });
  });
});

describe("the 1 MiB ceiling", () => {
  test("counts bytes, drops the lists and leaves a note", () => {
    const request = render(
      stored("sync.completed", { uploaded: 100, files: { uploaded: paths(100, "夏".repeat(3500)) } }),
    );
    expect(JSON.parse(request.body).data).toEqual({ uploaded: 100, files_truncated: true });
    expect(request.note).toMatch(/over 1 MiB/);
  });

  test("lets a body of exactly 1 MiB keep its lists", () => {
    const sized = (length) => render(stored("x", { files: { a: ["x".repeat(length)] } }));
    const room = 1024 * 1024 - sized(0).body.length;
    expect(sized(room).note).toBeUndefined();
    expect(sized(room + 1).note).toBeDefined();
  });

  test("sends what is still too large as it is", () => {
    const event = stored("x", { blob: "x".repeat(1_100_000) });
    expect(sentData(event)).toBe(event.data);
    expect(render(event).note).toBeUndefined();
  });

  test("applies to a batch as a whole", () => {
    const item = { event: stored("x", { files: { a: ["x".repeat(600_000)] } }), attempt: 1 };
    const request = renderRequest([item, item], target({ batch: { max_events: 2, max_wait_seconds: 0 } }), OPTIONS);
    expect(JSON.parse(request.body).events.map(({ data }) => data)).toEqual(Array(2).fill({ files_truncated: true }));
  });
});

test("the minimal form keeps ids, states, numbers and booleans, and the pair's id", () => {
  const kept = '"id":"a","job_id":"b","state":"c","reason":"d","mode":"e","big":9007199254740993,"ok":false';
  const event = { ...DELETION, data: `{${kept},"valid":"x","path":"p","none":null,"nested":{"n":1},"list":[1]}` };
  expect(sentData(event, { payload_form: "minimal" })).toBe(`{${kept}}`);
  expect(sent(event, { payload_form: "minimal" }).scope).toEqual({ pair_id: "3f7a1c68-2d4e-4f0b-9a11-8c5e6b0d2a94" });
});
