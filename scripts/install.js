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
  installLocked(ROOT, "--include=dev");
}

/**
 * @param {string} dir Holds package.json and its lockfile.
 * @param {"--include=dev" | "--omit=dev"} dev
 * @returns {void}
 */
export function installLocked(dir, dev) {
  // Under `npm install -g`, this inherits the setting that would make it install globally too.
  const local = ["--global=false", "--location=project", `--prefix=${dir}`, "--dry-run=false"];
  run("npm", ["ci", ...local, dev, "--include=optional", "--ignore-scripts", "--no-audit", "--no-fund"]);
}

/**
 * @param {string} lockfile
 * @returns {Record<string, { version: string, optional?: boolean }>}
 */
function packagesIn(lockfile) {
  const path = join(ROOT, lockfile);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).packages : {};
}
