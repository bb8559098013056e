import { createInterface } from "node:readline/promises";
import { TierhookError } from "@/lib/base/errors";
import type { Diff } from "@/lib/config-edit/diff";
import { type WriteOptions, writeQuery } from "./commands/options";
import { printable } from "./printable";

/** Says first what a change of the configuration would cost, and at a terminal asks whether to go on. */
export async function writeWithCare<Result>(
  options: WriteOptions,
  write: (query: ReturnType<typeof writeQuery>) => Promise<unknown>,
): Promise<Result> {
  if (!options.dryRun) {
    const { cautions } = (await write(writeQuery({ ...options, dryRun: true }))) as Diff;
    for (const caution of cautions) console.error(printable(`caution: ${caution}`));
    if (cautions.length > 0 && process.stdin.isTTY && process.stdin.readable) await askToGoOn();
  }
  return (await write(writeQuery(options))) as Result;
}

async function askToGoOn(): Promise<void> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question("Go on? [y/N] ").finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new TierhookError("conflict", "Nothing was changed.");
}
