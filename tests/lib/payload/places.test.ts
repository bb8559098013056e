import fc from "fast-check";
import { expect, test } from "vitest";
import { originOf, parseUrl } from "@/lib/base/url";
import { payloadProblems } from "@/lib/payload/check-target";
import { render, SEEDED, stored, target } from "./support";

const NAME = "@everyone <b>[x](y)\né";
const fill = (url, v, fields = {}) => render(stored("a.b", { v }), { url, ...fields });

test("a value is escaped for the path, the query, a topic and a header", () => {
  const escaped = "%40everyone%20%3Cb%3E%5Bx%5D(y)%0A%C3%A9";
  const request = fill("http://h/{{ event }}/{{ data.v }}?v={{ data.v | url_encode }}&id={{id}}", NAME, {
    headers: { "X-File": "is {{ data.v }}", "X-Plain": "é" },
  });
  expect(request.url).toBe(`http://h/a.b/${escaped}?v=${escaped}&id=e-1`);
  expect(request.headers).toEqual({ "X-File": "is @everyone <b>[x](y) %C3%A9", "X-Plain": "é" });
  expect(fill("mqtt://h/home/{{ data.v }}", "a/+/#\n b").url).toBe("mqtt://h/home/a_____%20b");
});

test("no value changes the origin, adds a segment or a parameter, or leaves the path", () => {
  const value = fc
    .array(fc.constantFrom(..."./\\;?#&@:% \n", "..", "%2e", "a", "\ud800"))
    .map((parts) => parts.join(""));
  const property = fc.property(value, (v) => {
    const { url } = fill("http://h:81/in/{{ data.v }}{{ data.v | url_encode }}/end?q={{ data.v }}", v.toWellFormed());
    const parsed = new URL(url);
    expect([originOf(url), [...parsed.searchParams]]).toEqual(["http://h:81", [["q", v.toWellFormed()]]]);
    expect(parsed.pathname).toMatch(/^\/in\/[^/]*\/end$/);
    expect(decodeURIComponent(parsed.pathname).split(/[/\\;]/)).not.toContain("..");
  });
  fc.assert(property, SEEDED);
});

test("a value that the target may not see is not in its URL either", () => {
  const event = stored("a.b", { path: "Taxes/2026.pdf" });
  expect(render(event, { url: "http://h/{{ data.path }}", include_paths: false }).url).not.toContain("Taxes");
});

test.each([
  ["http://h/?json={%22a%22:1}", false],
  ["http://h/?tpl=yes&m={{.event}}", false],
  ["http://h/{{name}}", /no variable "name"/],
  ["http://h/{{event|raw}}", /always escaped/],
  ["http://u:{{id}}@h/", false],
])("%s goes as typed", (url, refusal) => {
  expect(fill(url, "", { headers: { A: url.replace("u:{{id}}@", "") } })).not.toHaveProperty("headers");
  expect(fill(url, "").url).toBe(url);
  const problems = payloadProblems(target({ url }));
  expect(problems).toEqual(refusal ? [{ path: "url", message: expect.stringMatching(refusal) }] : []);
});

test("Liquid is refused in the host and with a batch, and what it makes is bounded", () => {
  for (const url of ["http://{{ id }}/", "http://h{{id}}/a", "http://h:{{id}}"]) {
    expect(parseUrl(url).problem).toMatch(/not in its host or port/);
  }
  expect(parseUrl("http://h/{% if id %}{{ id }}{% endif %}").origin).toBe("http://h");
  expect(parseUrl("http://h/{{ id }} a").problem).toMatch(/space/);
  const batch = { max_events: 2, max_wait_seconds: 0 };
  expect(payloadProblems(target({ headers: { A: "{{ id }}" }, batch }))).toMatchObject([{ path: "headers.A" }]);
  expect(() => fill("http://h/{{ data.v }}", "a".repeat(9000))).toThrow(/over 8,192/);
});
