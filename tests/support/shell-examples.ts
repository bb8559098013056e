import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { CLI } from "./processes";

/** Runs a page's `sh` blocks in order against an installation. The first command that fails, fails the test. */
export async function runShellExamples(page, { root, env }) {
  const blocks = [...page.matchAll(/```sh\n(.*?)```/gs)].map(([, block]) => block);
  const script = [`tierhook() { "${process.execPath}" "${CLI}" "$@"; }`, ...blocks].join("\n");
  return (await promisify(execFile)("bash", ["-ec", script], { cwd: root, env })).stdout;
}
