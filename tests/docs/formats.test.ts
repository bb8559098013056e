import { readFileSync } from "node:fs";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { formatCount } from "@/lib/base/counts";
import { catalogueEntry, exampleEvent } from "@/lib/events/catalogue/catalogue";
import { payloadProblems } from "@/lib/payload/check-target";
import { FORMATS } from "@/lib/payload/formats";
import { render, target } from "@/tests/lib/payload/support";
import { expectTable } from "@/tests/support/manual";

const page = readFileSync("docs/formats.md", "utf8");
const event = exampleEvent(catalogueEntry("deletion.blocked"));
const examples = [...page.matchAll(/```toml\n([^`]+)```\s+```text\n([^`]+)\n```/g)].map((match) => match.slice(1));

test("every example is found", () => {
  expect(examples).toHaveLength(2);
});

test.each(examples)("example %#", (toml, expected) => {
  const fields = parse(toml);
  expect(payloadProblems(target(fields))).toEqual([]);
  const { body } = render(event, fields);
  const shown = fields.format === "ntfy" ? `${JSON.parse(body).title}\n${JSON.parse(body).message}` : body;
  // An example may leave out its end.
  expect(expected.endsWith("…") ? `${shown.slice(0, expected.length - 1)}…` : shown).toBe(expected);
});

test("the table of services follows from the formats (-u rewrites it)", async () => {
  const rows = Object.entries(FORMATS)
    .filter(([, { sends, presets }]) => sends === "message" && presets[0].url_example.startsWith("http"))
    .map(([format, { presets, limit }]) => [
      `\`${format}\``,
      `\`${presets[0].url_example}\``,
      limit && `${formatCount(limit.most)} ${limit.unit}`,
    ]);
  await expectTable("docs/formats.md", "| `format` | your", rows);
});

test("the table of paces follows from the formats (-u rewrites it)", async () => {
  const rows = Object.entries(FORMATS).flatMap(([format, { pace }]) =>
    pace ? [[`\`${format}\``, pace.burst ?? 1, Math.round(pace.perSecond * 60)]] : [],
  );
  await expectTable("docs/formats.md", "| `format` | at once", rows);
});
