import type { Command } from "commander";
import { plural } from "@/lib/base/counts";
import { connect } from "../api";
import { localTime, type OutputOptions, say, sayTable, show } from "../output";
import { command } from "./options";

export function addRefusalCommands(program: Command): void {
  const refusals = program.command("refusals").description("see whose events were refused, and why");
  command(refusals, "list", "list them, by sender and cause").action(list);
  command(refusals, "clear", "forget them, once the senders are mended")
    .option("--until <time>", "keep those that were refused again after this RFC 3339 time")
    .action(clear);
  const inbox = program.command("inbox").description("see the rows of the SQL inbox that no worker can take in");
  command(inbox, "list", "list them, each with the reason").action(listInbox);
  command(inbox, "discard <id>", "delete one, for good").action(discard);
}

async function list(options: OutputOptions): Promise<void> {
  const page = await (await connect()).list("GET /api/refusals");
  const rows = page.items.map((item) => [
    localTime(item.last_at),
    item.count,
    item.token ?? item.source,
    item.address,
    item.detail,
  ]);
  show(options, page, () =>
    sayTable(["LAST", "REQUESTS", "TOKEN OR SOURCE", "FROM", "WHY"], rows, "Nothing was refused."),
  );
}

async function clear({ until, ...options }: OutputOptions & { until?: string }): Promise<void> {
  const result = await (await connect()).call("DELETE /api/refusals", { query: { until } });
  show(options, result, () => say(`Cleared ${plural(result.cleared, "refusal")}.`));
}

async function listInbox(options: OutputOptions): Promise<void> {
  const page = await (await connect()).list("GET /api/inbox");
  const rows = page.items.map(({ id, detail }) => [id, detail]);
  show(options, page, () => sayTable(["ID", "WHY"], rows, "No row was refused."));
}

async function discard(id: string, options: OutputOptions): Promise<void> {
  await (await connect()).call("DELETE /api/inbox/{id}", { params: { id } });
  show(options, { id }, () => say(`Discarded row ${id}.`));
}
