import { spawnSync } from "node:child_process";
import { dirname } from "node:path";

export const ROOT = dirname(import.meta.dirname);

/**
 * Runs a program in the checkout, and ends this process if it fails. Its output goes to stderr, which leaves
 * stdout to Tierhook's log.
 * @param {string} program
 * @param {string[]} args
 * @param {Record<string, string>} env
 * @returns {void}
 */
export function run(program, args, env = {}) {
  const { status, error } = spawnSync(program, args, {
    cwd: ROOT,
    stdio: ["inherit", 2, 2],
    env: { ...process.env, ...env },
  });
  if (status === 0) return;
  console.error(`Failed: ${[program, ...args].join(" ")}${error ? ` (${error.message})` : ""}`);
  process.exit(status ?? 1);
}
