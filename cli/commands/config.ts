import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import type { Command } from "commander";
import { decodeUtf8 } from "@/lib/base/utf8";
import { scopesOf } from "@/lib/config/configuration";
import type { Scope } from "@/lib/events/scope";
import { connect } from "../api";
import { diffLines, secretLines } from "../diff-lines";
import { type OutputOptions, say, show } from "../output";
import { printable } from "../printable";
import { sayScopes } from "../resolver-tables";
import { writeWithCare } from "../write-with-care";
import { command, dependantsOption, scopeOption, type WriteOptions } from "./options";

export function addConfigCommands(program: Command): void {
  const config = program.command("config").description("import, export and explain the configuration as TOML");
  command(config, "import <file>", "replace the levels that the file has a webhooks table for; - reads stdin")
    .option("--dry-run", "only show what would change")
    .option("--no-rename", "take a new name with the same URL for a new target")
    .addOption(dependantsOption())
    .action(importFile);
  command(config, "export", "print the configuration, without its secrets").action(exportAll);
  command(config, "release", "make the levels that TIERHOOK_CONFIG_FILE manages editable again").action(release);
  command(config, "explain <file>", "show what each level of a file does to each target; needs no server")
    .addOption(scopeOption("only this scope"))
    .action(explain);
}

async function read(file: string): Promise<string> {
  return decodeUtf8(await (file === "-" ? buffer(process.stdin) : readFile(file)), "The file");
}

async function importFile(file: string, options: WriteOptions): Promise<void> {
  const body = await read(file);
  const api = await connect();
  const result = await writeWithCare(options, (query) =>
    api.call("PUT /api/config", { query, body, bodyType: "application/toml" }),
  );
  const outcome = options.dryRun ? "This was a dry run: nothing was stored." : "Imported.";
  show(options, result, () =>
    say(...diffLines(result), result.changed ? outcome : "Nothing changes.", ...secretLines(result.signing_secrets)),
  );
}

async function exportAll(options: OutputOptions): Promise<void> {
  const toml = await (await connect()).call("GET /api/config");
  // A file must get every byte as it is.
  const shown = process.stdout.isTTY ? toml.split("\n").map(printable).join("\n") : toml;
  show(options, { toml }, () => process.stdout.write(shown));
}

async function release(options: OutputOptions): Promise<void> {
  const result = await (await connect()).call("POST /api/config/release");
  show(options, result, () =>
    say(result.released[0] ? `Released ${result.released.join(", ")}.` : "No level is managed."),
  );
}

async function explain(file: string, options: OutputOptions & { scope?: Scope }): Promise<void> {
  const { explainScope } = await import("@/lib/config/explain");
  const { configurationFromToml } = await import("@/lib/config-edit/toml/offline");
  const configuration = configurationFromToml(await read(file));
  const scopes = options.scope ? [options.scope] : scopesOf(configuration);
  const items = scopes.map((scope) => explainScope({ configuration }, scope, "admin"));
  show(options, { items }, () => sayScopes(items, true));
}
