import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import manifest from "@/package.json";
import lockfile from "@/package-lock.json";

test("no package's install script may run, so none can download anything", () => {
  const withScripts = Object.entries(lockfile.packages)
    .filter(([path, { hasInstallScript, optional }]) => path && hasInstallScript && !optional)
    .map(([path]) => path.replace(/.*node_modules\//, ""));
  expect(manifest.allowScripts).toMatchObject(Object.fromEntries(withScripts.map((name) => [name, false])));
  expect(Object.values(manifest.allowScripts)).not.toContain(true);
});

test("the built pages have no symbolic link, which `npm pack` would drop", () => {
  const entries = readdirSync(".next", { recursive: true, withFileTypes: true });
  const links = entries.filter((entry) => entry.isSymbolicLink() && !entry.parentPath.startsWith(".next/dev"));
  expect(links.map(({ name }) => name)).toEqual([]);
});

test("the built command imports only packages that are installed with it", () => {
  const code = readdirSync("dist").map((file) => readFileSync(`dist/${file}`, "utf8"));
  const imported = code.join("\n").match(/(?<=(^import .*|^} from |\bimport\()")(?!node:)(@[\w-]+\/)?\w[\w.-]*/gm);
  expect(imported).toEqual(expect.arrayContaining(["next", "mqtt"]));
  expect(imported.filter((name) => !(name in manifest.dependencies))).toEqual([]);
});
