import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { payloadProblems } from "@/lib/payload/check-target";
import { PRESETS } from "@/lib/payload/formats";
import { DELETION, render, SEEDED, stored, target } from "./support";

const fill = (template, data, content_type?) =>
  render(stored("x", data), { format: "template", template, content_type }).body;
const problems = (template, content_type?) => payloadProblems(target({ format: "template", template, content_type }));
const anyText = fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: fc.constantFrom(...'"\\\n\0&=+<{}') }));

describe("escaping", () => {
  test("in JSON a value survives inside quotes, outside them, and through every way to print it", () => {
    const template = `{"q\\"": "{{ data.v }}", "bare": {{ data.v }}, "json": {{ data.v | json }},
      {% capture c %}"{{ data.v }}{% endcapture %}"captured": "{{ c }}", "echoed": "{% echo data.v %}",
      "looped": "{% for i in (1..1) %}{% if true %}{{ data.v }}{% endif %}{% endfor %}", "nested": "{{ data | json }}"}`;
    expect(problems(template)).toEqual([]);
    fc.assert(
      fc.property(anyText, (v) => {
        const expected = {
          'q"': v,
          bare: v,
          json: v,
          captured: `"${v}`,
          echoed: v,
          looped: v,
          nested: JSON.stringify({ v }),
        };
        expect(JSON.parse(fill(template, { v }))).toEqual(expected);
      }),
      SEEDED,
    );
  });

  test("in a form", () => {
    fc.assert(
      fc.property(anyText, (v) => {
        const body = fill("a={{ data.v }}&b=1", { v }, "application/x-www-form-urlencoded");
        expect(Object.fromEntries(new URLSearchParams(body))).toEqual({ a: v, b: "1" });
      }),
      SEEDED,
    );
    expect(fill("{{ data.v }}", { v: "\ud83d" }, "application/x-www-form-urlencoded")).toBe("%EF%BF%BD");
  });

  test.each([
    ["text/html", "&lt;a b=&quot;&#39;&amp;\ufffd"],
    ["application/atom+xml; charset=utf-8", "&lt;a b=&quot;&#39;&amp;\ufffd"],
    ["text/plain", "<a b=\"'&\0"],
  ])("in %s", (type, expected) => {
    expect(fill("{{ data.v }}", { v: "<a b=\"'&\0" }, type)).toBe(expected);
  });

  test("a filter that escapes for the same type is not applied twice", () => {
    expect(fill("{{ data.v | escape }}", { v: "<&" }, "text/html")).toBe("&lt;&amp;");
    expect(fill("{{ data.v | url_encode }}", { v: "a&b" }, "application/x-www-form-urlencoded")).toBe("a%26b");
    expect(fill('"{{ data.v | escape }}"', { v: "<\n" })).toBe('"&lt;\\n"');
  });

  test("a missing value is null outside quotes and nothing inside", () => {
    expect(fill('[{{ data.n }},"{{ data.n }}",{{ data.n | default: 0 }}]', {})).toBe('[null,"",0]');
  });
});

test("numbers, keys and escapes come through as they came", () => {
  const data = '{"2":1.0,"1":"\\ud83d\\u0000","n":9007199254740993,"list":[{"n":1e400},{"n":-9007199254740993}]}';
  expect(fill("{{ data | json }}", data)).toBe(data);
  expect(fill('[{{ data.n }},"{{ data.n }}",{{ data.n | append: "!" }},{{ data.list | map: "n" | json }}]', data)).toBe(
    '[9007199254740993,"9007199254740993","9007199254740993!",[1e400,-9007199254740993]]',
  );
});

test("a template sees the shaped event, the delivery and the message", () => {
  const template =
    "{{ event }} {{ delivery.attempt }} {{ occurred_at | date: '%H:%M' }} [{{ scope.local_path }}] {{ message.title }}";
  expect(
    render(DELETION, { format: "template", template, content_type: "text/plain", include_paths: false }),
  ).toMatchObject({
    contentType: "text/plain",
    body: "deletion.blocked 1 12:34 [] Deletion blocked in pair 3f7a1c68: 4,213 of 5,001 files, 84 %",
  });
});

test("an event over 1 MiB loses its lists before the template sees it", () => {
  const request = render(stored("x", { files: { a: ["x".repeat(1_100_000)] } }), {
    format: "template",
    template: "{{ data }}",
  });
  expect(request).toMatchObject({ body: '{"files_truncated":true}', note: expect.stringContaining("1 MiB") });
});

test.each([
  ["{\n{% if data.x %}\n}", /line 2: tag .* not closed/],
  ["{\n\n{{ data.x }", /line 3: output .* not closed/],
  ["\n{{ data.x | upcse }}", /line 2: undefined filter: upcse/],
  ["\n\n{{ dta.x }}", /line 3: .*"dta".*"data"/],
  ["{% for a in data.b %}\n{% if a > %}1{% endif %}{% endfor %}", /line 2: an expression lacks/],
  ['{\n"a": 1\n"b": 2}', /not JSON: comma expected at line 3, column 1/],
  ["Hello {{ event }}", /not JSON.*content_type/],
  ...["include", "render", "layout"].map((tag) => [`\n{% ${tag} "package.json" %}`, /line 2: tag .* not found/]),
  ["{% for i in (1..999999999) %}{% endfor %}", /line 1: memory alloc limit/],
])("%j is refused at save", (template, message) => {
  expect(problems(template)).toEqual([{ path: "template", message: expect.stringMatching(message) }]);
});

test("a template for a type outside the catalogue is accepted", () => {
  expect(problems('{% if event == "backup.done" %}{"n": {{ data.n }}}{% endif %}')).toEqual([]);
});

test.each([
  [
    "time",
    "{% assign r = (1..9999) %}{% for a in r %}{% for b in r %}{% for c in r %}{% endfor %}{% endfor %}{% endfor %}",
  ],
  ["time within one tag", `{% assign r = (1..100000) %}{% if ${"r contains 0 or ".repeat(500)}false %}{% endif %}`],
  ["size", `{% for i in (1..2000) %}${"x".repeat(1000)}{% endfor %}`],
  ["one filter's work", "{{ (1..2000000) | sort_natural | size }}"],
  [
    "lists in lists",
    "{% assign a = (1..2) %}{% for i in (1..40) %}{% assign a = a | push: a %}{% endfor %}{{ a | join }}",
  ],
  ["bytes", `{% for i in (1..400) %}${"夏".repeat(1000)}{% endfor %}`],
  [
    "doubling text",
    "{% assign a = 'x' %}{% for i in (1..40) %}{% capture a %}{{ a }}{{ a }}{% endcapture %}{% endfor %}",
  ],
])("a template is bounded in %s", (_, template) => {
  expect(() => fill(template, {}, "text/plain")).toThrow(expect.objectContaining({ code: "template_limit" }));
});

test("a body that is not JSON for one event is not sent", () => {
  expect(() => fill("[{{ data.v | raw }}]", { v: "no" })).toThrow(
    expect.objectContaining({ code: "template_not_json" }),
  );
});

test.each([
  [{ format: "template" }, "template"],
  [{ format: "template", template: "1", content_type: "text/csv" }, "content_type"],
  [{ format: "template", template: "1", content_type: "text/plain; a=夏" }, "content_type"],
  [{ format: "slack", batch: { max_events: 2, max_wait_seconds: 1 } }, "batch"],
  [{ format: "ntfy", url: "http://ntfy" }, "url"],
  [{ format: "ntfy", url: "http://ntfy/a,b" }, "url"],
])("%j is refused at %s", (fields, path) => {
  expect(payloadProblems(target(fields)).map((problem) => problem.path)).toEqual([path]);
});

test.each(PRESETS)("the preset $label works as it comes", ({ format, template, url_example }) => {
  const fields = { format, template };
  expect(payloadProblems(target({ ...fields, url: url_example }))).toEqual([]);
  expect(render(DELETION, { ...fields, url: url_example }).body).toMatch(/4,?213/);
});
