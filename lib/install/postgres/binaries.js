// Plain JavaScript without dependencies, because the set-up script uses it before anything is installed.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";

const OLDEST_MAJOR = 14;

/** Debian and Ubuntu, Homebrew, the PostgreSQL project's RPMs, and Alpine keep their servers off PATH. */
const FOLDERS = ["/usr/lib/postgresql", "/opt/homebrew/opt", "/usr/local/opt", "/usr", "/usr/libexec"];

/**
 * The PostgreSQL servers on this machine that Tierhook can run, the preferred one first.
 * @param {string | undefined} binDir The only folder to look in, if the user named one.
 * @returns {{ binDir: string, major: number }[]}
 */
export function findServers(binDir) {
  return [...new Set(binDir ? [binDir] : likelyFolders())]
    .filter((dir) => existsSync(join(dir, "initdb")))
    .map((dir) => ({ binDir: dir, major: Number(/\) (\d+)/.exec(output(join(dir, "postgres"), "--version"))?.[1]) }))
    .filter(({ major }) => major >= OLDEST_MAJOR);
}

/** @returns {string[]} */
function likelyFolders() {
  const packaged = FOLDERS.filter(existsSync).flatMap((parent) =>
    readdirSync(parent)
      .filter((name) => /^(\d+$|postgresql|pgsql)/.test(name))
      .sort()
      .reverse()
      .flatMap((name) => [join(parent, name, "bin"), join(parent, name)]),
  );
  return [output("pg_config", "--bindir"), ...(process.env.PATH ?? "").split(delimiter), ...packaged].filter(Boolean);
}

/**
 * @param {string} program
 * @param {string} flag
 * @returns {string}
 */
function output(program, flag) {
  return spawnSync(program, [flag], { encoding: "utf8" }).stdout?.trim() ?? "";
}
