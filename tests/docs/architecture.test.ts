import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const page = readFileSync("docs/architecture.md", "utf8");
const ROWS = new Map([...page.matchAll(/^\| (\d+) \| `([\w-]+)` \|/gm)].map(([, row, name]) => [name, Number(row)]));
const PURE = [...page.matchAll(/^\| \d+ \| `([\w-]+)` \|.* Pure\b/gm)].map(([, name]) => name);

const sourcesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => /\.[jt]s$/.test(name) && !name.includes("generated/"))
    .map((name) => ({ file: join(folder, name), text: readFileSync(join(folder, name), "utf8") }));

const imports = sourcesIn("lib").flatMap(({ file, text }) =>
  [...text.matchAll(/(?:from |import\()"([^"]+)"/g)].map(([, name]) => ({
    file,
    imported: name.startsWith(".") ? join(dirname(file), name) : name.replace("@/", ""),
  })),
);
const folderOf = (path) => path.split("/")[1];

test("the table has every folder of lib, and there are at most 18", () => {
  expect([...ROWS.keys()].sort()).toEqual(readdirSync("lib"));
  expect(ROWS.size).toBeLessThanOrEqual(18);
});

test("a folder of lib imports only from the rows below its own", () => {
  const across = imports.filter(
    ({ file, imported }) => imported.startsWith("lib/") && folderOf(imported) !== folderOf(file),
  );
  expect(across.length).toBeGreaterThan(100);
  expect(across.filter(({ file, imported }) => ROWS.get(folderOf(imported)) >= ROWS.get(folderOf(file)))).toEqual([]);
});

test("the folders that are called pure reach no database, file or socket", () => {
  const io = /^(lib\/base\/(db|context)|lib\/routing|node:(fs|net|tls|http|dns|child_process)|pg$|undici)/;
  expect(PURE).toContain("policy");
  expect(imports.filter(({ file, imported }) => PURE.includes(folderOf(file)) && io.test(imported))).toEqual([]);
});

test("only lib/queue writes to the queue's tables", () => {
  const tables = "events|routings|\\w+_deliveries|lanes|lane_tallies|lane_stats|progress_gates|workers";
  const write = new RegExp(`(insert into|delete from|update)\\s+(${tables})\\b`);
  const writers = ["lib", "server", "worker"].flatMap(sourcesIn).filter(({ text }) => write.test(text));
  expect(writers.length).toBeGreaterThan(5);
  expect(writers.map(({ file }) => file).filter((file) => !file.startsWith("lib/queue/"))).toEqual([]);
});

test("no two exported types of lib and worker share a name", () => {
  const exported = /(?<=^export (interface|type|class) )\w+/gm;
  const names = ["lib", "worker"].flatMap(sourcesIn).flatMap(({ text }) => text.match(exported) ?? []);
  expect(names.length).toBeGreaterThan(100);
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});

test("each step of an event's way is in the file that the page names", () => {
  const steps = [...page.matchAll(/^\| \w+ \| `(\w+)` \| `([\w/.-]+)` \|/gm)];
  expect(steps.length).toBeGreaterThan(10);
  for (const [, name, file] of steps) expect(readFileSync(file, "utf8")).toMatch(new RegExp(`export .*\\b${name}\\b`));
});
