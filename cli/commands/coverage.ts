import type { Command } from "commander";
import { plural } from "@/lib/base/counts";
import type { CoverageCell } from "@/lib/health/coverage";
import { connect } from "../api";
import { type OutputOptions, say, sayTable, show } from "../output";
import { command } from "./options";

export function addCoverageCommand(webhook: Command): void {
  command(webhook, "coverage", "show every pair against every target, and where nobody hears of a blocked deletion")
    .option("--event <type>", "the type to show the targets for; deletion.blocked unless given")
    .option("--search <text>", "only pairs with this in their label, uid or account")
    .action(coverage);
}

async function coverage({
  event,
  search,
  ...options
}: OutputOptions & { event?: string; search?: string }): Promise<void> {
  const { items } = await (await connect()).list("GET /api/webhooks/coverage", { event, q: search });
  const rows = items.flatMap(({ label, told, targets }) =>
    (targets.length > 0 ? targets.map(columnsOf) : [[]]).map((columns, index) => [
      ...(index > 0 ? ["", ""] : [label, told === "no" ? "NOBODY" : told]),
      ...columns,
    ]),
  );
  show(options, { items }, () => {
    sayTable(["PAIR", "TOLD OF A DELETION", "TARGET", "STATE", "PATHS", "HEALTH", "OVERRIDDEN AT"], rows, "No pairs.");
    const untold = items.filter(({ told }) => told === "no").length;
    if (untold > 0) say(`warning: nobody would be told of a blocked deletion in ${plural(untold, "pair")}.`);
  });
}

function columnsOf({ name, state, include_paths, health, overridden_at }: CoverageCell): (string | null)[] {
  return [name, state.replace("_", " "), include_paths ? "with" : "without", health, overridden_at];
}
