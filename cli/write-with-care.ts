import { createInterface } from "node:readline/promises";
import { TierhookError } from "@/lib/base/errors";
import type { Diff } from "@/lib/config-edit/diff";
import { diffOf } from "@/server/api/client/blocks";
import type { AnswerOf, QueryOf } from "@/server/api/client/calls";
import type { WriteOptions } from "./commands/options";
import { cautionLines } from "./diff-lines";
import { printable } from "./printable";

/** Says first what a change of the configuration would cost, and at a terminal asks whether to go on. */
export async function writeWithCare<Result extends AnswerOf<"PUT /api/webhooks">>(
  options: WriteOptions,
  write: (query: QueryOf<"PUT /api/webhooks">) => Promise<Result>,
): Promise<Result> {
  const query = { dry_run: options.dryRun, remove_dependants: options.removeDependants, rename: options.rename };
  if (!options.dryRun) await confirmCautions(diffOf(await write({ ...query, dry_run: true })));
  return write(query);
}

export async function confirmCautions(diff: Diff): Promise<void> {
  for (const line of cautionLines(diff)) console.error(printable(line));
  if (diff.cautions.length === 0 || !process.stdin.isTTY || !process.stdin.readable) return;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question("Go on? [y/N] ").finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new TierhookError("conflict", "Nothing was changed.");
}
