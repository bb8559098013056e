import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { FIELD_LIST } from "@/lib/config/fields";
import { visibilityOf } from "@/lib/config/visibility";
import { effectiveAt } from "@/lib/config-edit/blocks";
import { currentConfiguration } from "@/lib/routing/current";
import { startApp } from "@/tests/support/app";
import { target } from "@/tests/support/levels";
import { expectTable } from "@/tests/support/manual";

const page = readFileSync("docs/configuration.md", "utf8");

/** The lines of the table whose header starts like this, without the header. */
function tableAt(header) {
  return page.slice(page.indexOf(header)).split("\n\n")[0].split("\n").slice(2);
}

function cellsOf(line) {
  return line.replaceAll("`", "").slice(2, -2).split(" | ");
}

test("the table of fields is the one that the code declares (-u rewrites it)", async () => {
  const rows = FIELD_LIST.map(({ name, kind, help, default: value }) => {
    const shown = value === undefined || typeof value === "object" ? "" : `\`${value}\``;
    return [`\`${name}\``, kind, shown, help];
  });
  await expectTable("docs/configuration.md", "| field | kind", rows);
});

test("the fields that only admins read whole are those that the page names", () => {
  const guarded = FIELD_LIST.filter(({ schema }) => visibilityOf(schema) !== "open").map(({ name }) => name);
  const sentence = /Only admins.*?\./s.exec(page)[0];
  expect([...sentence.matchAll(/`(\w+)`/g)].map((match) => match[1])).toEqual(guarded);
});

test("the example routes events as its table says", async () => {
  const app = await startApp();
  await app.ok("PUT", "/api/config", /```toml\n(.*?)```/s.exec(page)[1]);
  const rows = tableAt("| event | scope").map(cellsOf);
  expect(rows).toHaveLength(4);
  for (const [type, scope, expected] of rows) {
    const { event } = await app.ok("GET", `/api/webhooks/explain?scope=${scope}&event=${type}`);
    const names = event.targets.map(({ name, include_paths }) => (include_paths ? name : `${name} without paths`));
    expect(names.join(", ") || "nobody").toBe(expected);
  }
});

test("each way to write a secret does what its table says", async () => {
  const app = await startApp();
  const save = (auth) => app.ok("PUT", "/api/webhooks", { targets: [target({ auth })] });
  const rows = tableAt("| you write").map(cellsOf);
  expect(rows).toHaveLength(4);
  for (const [written, expected] of rows) {
    await save({ mode: "bearer", token: "old" });
    await save(JSON.parse(written));
    const { token } = effectiveAt(await currentConfiguration(app.ctx), "global", "bus").auth;
    expect({ old: "is kept", new: "is replaced" }[token] ?? "is cleared").toBe(expected);
  }
});
