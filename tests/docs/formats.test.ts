import { readFileSync } from "node:fs";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { formatCount } from "@/lib/base/counts";
import { catalogueEntry } from "@/lib/events/catalogue/catalogue";
import { exampleEvent } from "@/lib/events/catalogue/example-event";
import { payloadProblems } from "@/lib/payload/check-target";
import { FORMATS } from "@/lib/payload/formats";
import { render, target } from "@/tests/lib/payload/support";
import { expectTable } from "@/tests/support/manual";

const page = readFileSync("docs/formats.md", "utf8");
const event = exampleEvent(catalogueEntry("deletion.blocked"));
const examples = [...page.matchAll(/```toml\n([^`]+)```\s+```text\n([^`]+)\n```/g)].map((match) => match.slice(1));

test("every example is found", () => {
  expect(examples).toHaveLength(3);
});

test.each(examples)("example %#", (toml, expected) => {
  const fields = parse(toml);
  expect(payloadProblems(target(fields))).toEqual([]);
  const { body } = render(event, fields);
  expect(fields.format === "ntfy" ? `${JSON.parse(body).title}\n${JSON.parse(body).message}` : body).toBe(expected);
});

test("the table of services follows from the formats (-u rewrites it)", async () => {
  const rows = Object.entries(FORMATS)
    .filter(([, { sends, presets }]) => sends === "message" && presets[0].url_example.startsWith("http"))
    .map(([format, { presets, limit, pace, method = "POST" }]) => {
      const url = presets[0].url_example;
      const request = render(event, { format, url });
      const members = Object.keys(JSON.parse(request.body)).join("`, `");
      const limits = [
        limit && `${formatCount(limit.most)} ${limit.unit}`,
        pace && `${Math.round(pace.perSecond * 60)} a minute`,
      ];
      return [
        `\`${format}\``,
        `\`${url}\``,
        `${method} \`${request.url.replace(/\w{32}$/, "<id>")}\``,
        `\`${members}\``,
        limits.filter(Boolean).join(", "),
      ];
    });
  await expectTable("docs/formats.md", "| `format` | your", rows);
});
