import { createInterface } from "node:readline/promises";
import { TierhookError } from "@/lib/base/errors";
import { diffOf } from "@/server/api/client/blocks";
import type { AnswerOf, QueryOf } from "@/server/api/client/calls";
import type { WriteOptions } from "./commands/options";
import { printable } from "./printable";

/** Says first what a change of the configuration would cost, and at a terminal asks whether to go on. */
export async function writeWithCare<Result extends AnswerOf<"PUT /api/webhooks">>(
  options: WriteOptions,
  write: (query: QueryOf<"PUT /api/webhooks">) => Promise<Result>,
): Promise<Result> {
  const query = { dry_run: options.dryRun, remove_dependants: options.removeDependants, rename: options.rename };
  if (!options.dryRun) {
    const { cautions } = diffOf(await write({ ...query, dry_run: true }));
    for (const caution of cautions) console.error(printable(`caution: ${caution}`));
    if (cautions.length > 0 && process.stdin.isTTY && process.stdin.readable) await askToGoOn();
  }
  return write(query);
}

async function askToGoOn(): Promise<void> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question("Go on? [y/N] ").finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new TierhookError("conflict", "Nothing was changed.");
}
