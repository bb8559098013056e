import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect } from "vitest";

/** Holds the table whose header starts like this to these rows of cells. With Vitest's `-u`, it rewrites the page. */
export async function expectTable(path, header, rows) {
  const lines = readFileSync(path, "utf8").split("\n");
  const first = lines.findIndex((line) => line.startsWith(header)) + 2;
  expect(first, `a table in ${path} that starts with ${header}`).toBeGreaterThan(1);
  const written = rows.map((cells) => `|${cells.map((cell) => (cell ? ` ${cell} |` : " |")).join("")}`);
  lines.splice(first, lines.indexOf("", first) - first, ...written);
  await expect(lines.join("\n")).toMatchFileSnapshot(resolve(path));
}
