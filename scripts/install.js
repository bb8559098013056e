import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, run } from "./run.js";

/**
 * Installs the locked packages, those for the build too, unless they are all there.
 * @returns {void}
 */
export function installPackages() {
  const installed = packagesIn("node_modules/.package-lock.json");
  const wanted = Object.entries(packagesIn("package-lock.json")).filter(([path, { optional }]) => path && !optional);
  if (wanted.every(([path, { version }]) => installed[path]?.version === version)) return;
  console.error("Installing packages…");
  // Under `npm install -g`, this inherits the setting that would make it install globally too.
  const local = ["--global=false", "--location=project", `--prefix=${ROOT}`, "--dry-run=false"];
  run("npm", ["ci", ...local, "--include=dev", "--include=optional", "--ignore-scripts", "--no-audit", "--no-fund"]);
}

/**
 * @param {string} lockfile
 * @returns {Record<string, { version: string, optional?: boolean }>}
 */
function packagesIn(lockfile) {
  const path = join(ROOT, lockfile);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).packages : {};
}
