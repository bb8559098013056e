import { readFileSync } from "node:fs";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { catalogueEntry } from "@/lib/events/catalogue/catalogue";
import { exampleEvent } from "@/lib/events/catalogue/example-event";
import { payloadProblems } from "@/lib/payload/check-target";
import { render, target } from "@/tests/lib/payload/support";

const page = readFileSync("docs/formats.md", "utf8");
const event = exampleEvent(catalogueEntry("deletion.blocked"));
const examples = [...page.matchAll(/```toml\n([^`]+)```\s+```text\n([^`]+)\n```/g)].map((match) => match.slice(1));
const services = [...page.matchAll(/^\| `(\w+)` \| `(http.+?)` \| `(.+?)` \| (.+?) \|/gm)].map((match) =>
  match.slice(1),
);

test("every example is found", () => {
  expect([examples.length, services.length]).toEqual([3, 4]);
});

test.each(examples)("example %#", (toml, expected) => {
  const fields = parse(toml);
  expect(payloadProblems(target(fields))).toEqual([]);
  const { body } = render(event, fields);
  expect(fields.format === "ntfy" ? `${JSON.parse(body).title}\n${JSON.parse(body).message}` : body).toBe(expected);
});

test.each(services)("the row of %s", (format, url, postedTo, members) => {
  const request = render(event, { format, url });
  expect(request.url).toBe(postedTo);
  expect(Object.keys(JSON.parse(request.body))).toEqual(members.match(/\w+/g));
});
