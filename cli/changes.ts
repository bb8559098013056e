// A change of the configuration: asking before it, and saying what it does.
import { createInterface } from "node:readline/promises";
import { TierhookError } from "@/lib/base/errors";
import type { Diff, FieldChange, TargetChange } from "@/lib/config-edit/diff";
import { diffOf } from "@/server/api/client/blocks";
import type { AnswerOf, QueryOf } from "@/server/api/client/calls";
import { sayAside } from "./output";
import { inWords } from "./resolver-tables";

const SIGN = { added: "+", removed: "-", changed: "~" };

/** Says first what a change of the configuration would cost, and at a terminal asks whether to go on. */
export async function writeWithCare<Result extends AnswerOf<"PUT /api/webhooks">>(
  options: { dryRun?: boolean; rename?: boolean; removeDependants?: boolean },
  write: (query: QueryOf<"PUT /api/webhooks">) => Promise<Result>,
): Promise<Result> {
  const query = { dry_run: options.dryRun, remove_dependants: options.removeDependants, rename: options.rename };
  if (!options.dryRun) await confirmCautions(diffOf(await write({ ...query, dry_run: true })));
  return write(query);
}

export async function confirmCautions(diff: Diff): Promise<void> {
  sayAside(...cautionLines(diff));
  if (diff.cautions.length === 0 || !process.stdin.isTTY || !process.stdin.readable) return;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question("Go on? [y/N] ").finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new TierhookError("conflict", "Nothing was changed.");
}

/** A change of configuration, level by level. */
export function diffLines(diff: Diff): string[] {
  const { renames = [], levels, sources, watches, event_types } = diff;
  return [
    ...renames.map(
      ({ scope, from, to }) => `~ ${scope}: ${from} is renamed to ${to}, and keeps its secrets, backlog and history`,
    ),
    ...levels.flatMap(({ scope, label, change, fields, targets }) => [
      `${SIGN[change]} ${scope}${scope.startsWith("pair:") ? ` (${label})` : ""}`,
      ...fields.map((field) => `    ${fieldLine(field)}`),
      ...targets.flatMap((target) => recordLines(target.name, target)).map((line) => `  ${line}`),
    ]),
    ...sources.flatMap((source) => recordLines(`source ${source.name}`, source)),
    ...watches.flatMap((watch) => recordLines(`watch ${watch.name}`, watch)),
    ...event_types.map((type) => `+ event type ${type}`),
    ...cautionLines(diff),
  ];
}

function cautionLines({ cautions, warnings }: Diff): string[] {
  return [...cautions.map((caution) => `caution: ${caution}`), ...warnings.map((warning) => `warning: ${warning}`)];
}

export function secretLines(secrets: Record<string, string> = {}): string[] {
  return Object.entries(secrets).map(([name, secret]) => `Signing secret of ${name}, shown this once: ${secret}`);
}

function fieldLine({ field, before, after }: FieldChange): string {
  if (before === null) return `${field}: ${inWords(after)}`;
  const [was, is] = [inWords(before), inWords(after)];
  return was === is ? `${field}: its secret changes` : `${field}: ${was} -> ${is}`;
}

function recordLines(title: string, { change, fields }: TargetChange): string[] {
  const shown = change === "removed" ? [] : fields;
  return [`${SIGN[change]} ${title}`, ...shown.map((field) => `    ${fieldLine(field)}`)];
}
