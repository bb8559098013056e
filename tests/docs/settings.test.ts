import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseEnvFile } from "@/cli/env-file.js";
import { readSettings, SETTING_NAMES } from "@/lib/base/settings";

const page = readFileSync("docs/settings.md", "utf8");

test("the table has every setting, and the defaults that they have", () => {
  const rows = [...page.matchAll(/^\| `([A-Z_]+)` +\| (?:`(.+?)`)?/gm)];
  expect(rows.map(([, name]) => name)).toEqual(SETTING_NAMES);
  const defaults = readSettings({});
  for (const [, name, stated = ""] of rows.filter(([, name]) => name !== "TIERHOOK_DATA_DIR")) {
    expect(String(defaults[name] ?? ""), name).toBe(stated);
  }
});

test("the example file is read as it looks", () => {
  const env = parseEnvFile(/```dotenv\n(.*?)```/s.exec(page)[1]);
  expect(readSettings(env)).toMatchObject({ PORT: 8080, TIERHOOK_RETENTION_DAYS: 30 });
  expect(env.OPS_TOKEN).toContain("# needs quotes");
});
