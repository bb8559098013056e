import { readFileSync } from "node:fs";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { CATALOGUE } from "@/lib/events/catalogue/catalogue";
import { conditionProblem } from "@/lib/payload/check-target";
import { conditionHolds } from "@/lib/payload/condition";
import { render, stored } from "@/tests/lib/payload/support";

const page = readFileSync("docs/payloads.md", "utf8");
const { event: type, event_id, source, scope, data } = JSON.parse(/```json\n([^`]+)/.exec(page)[1]);
const event = stored(type, data, { event_id, source: JSON.stringify(source), scope: JSON.stringify(scope) });
const examples = [...page.matchAll(/```toml\n([^`]+)\n```\s+```json\n([^`]+)/g)].map((match) => match.slice(1));
const conditions = [...page.matchAll(/^\| `(.+)` \| (sent|skipped|refused) \|$/gm)].map((match) => match.slice(1));

test("every example is found", () => {
  expect([examples.length, conditions.length]).toEqual([5, 8]);
});

test.each(examples)("%s", (toml, json) => {
  const fields = parse(toml);
  const body = JSON.parse(render(event, fields, { schemaVersion: fields.schema_version ?? 1 }).body);
  expect(fields.schema_version ? body : { scope: body.scope, data: body.data }).toEqual(JSON.parse(json));
});

test.each(conditions)("%s: %s", (when, outcome) => {
  const verdict = conditionHolds({ when }, event) ? "sent" : "skipped";
  expect(conditionProblem(when) ? "refused" : verdict).toBe(outcome);
});

test("the table has every type and member of the catalogue", () => {
  const table = page.slice(page.indexOf("## The catalogue"));
  const names = CATALOGUE.flatMap((entry) => [entry.type, ...Object.keys(entry.schema.properties)]);
  expect(names.filter((name) => !table.includes(`\`${name}\``))).toEqual([]);
});
