import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { decodeUtf8 } from "@/lib/base/encoding";
import { scopesOf } from "@/lib/config/configuration";
import { api } from "../api";
import { diffLines, secretLines, writeWithCare } from "../changes";
import { show, showList, showText } from "../output";
import { printable } from "../printable";
import { sayScopes } from "../resolver-tables";
import { command, dependantsOption, group, scopeOption } from "./command";

export const config = group("config", "import, export and explain the configuration as TOML", [
  command("import <file>", "replace the levels that the file has a webhooks table for; - reads stdin")
    .option("--dry-run", "only show what would change")
    .option("--no-rename", "take a new name with the same URL for a new target")
    .addOption(dependantsOption)
    .action(async (file, options) => {
      const toml = { body: await read(file), bodyType: "application/toml" } as const;
      const result = await writeWithCare(options, (query) => api.call("PUT /api/config", { query, ...toml }));
      const done = options.dryRun ? "This was a dry run: nothing was stored." : "Imported.";
      const outcome = result.changed ? done : "Nothing changes.";
      showText(options, result, ...diffLines(result), outcome, ...secretLines(result.signing_secrets));
    }),

  command("export", "print the configuration, without its secrets").action(async (options) => {
    const toml = await api.call("GET /api/config");
    // A file must get every byte as it is.
    const shown = process.stdout.isTTY ? toml.split("\n").map(printable).join("\n") : toml;
    show(options, { toml }, () => process.stdout.write(shown));
  }),

  command("release", "make the levels that TIERHOOK_CONFIG_FILE manages editable again").action(async (options) => {
    const result = await api.call("POST /api/config/release");
    showText(options, result, result.released[0] ? `Released ${result.released.join(", ")}.` : "No level is managed.");
  }),

  command("explain <file>", "show what each level of a file does to each target; needs no server")
    .addOption(scopeOption("only this scope"))
    .action(async (file, options) => {
      const { explainScope } = await import("@/lib/config/views");
      const { configurationFromToml } = await import("@/lib/config-edit/toml/import");
      const configuration = configurationFromToml(await read(file));
      const scopes = options.scope ? [options.scope] : scopesOf(configuration);
      const items = scopes.map((scope) => explainScope({ configuration }, scope, "admin"));
      show(options, { items }, () => sayScopes(items, true));
    }),
]);

export const eventType = group("event-type", "list, add and remove event types", [
  command("list", "list the known types").action(async (options) => {
    const page = await api.list("GET /api/event-types");
    showList(options, page, "None.", (one) => ({ TYPE: one.type, ORIGIN: one.origin, DESCRIPTION: one.description }));
  }),

  command("add <type>", "add a type, so that targets can name it before its first event")
    .option("--description <text>", "when it is sent")
    .action(async (type, { description, ...options }) => {
      const added = await api.call("POST /api/event-types", { body: { type, description } });
      showText(options, added, `Targets can name ${type} now.`);
    }),

  command("remove <type>", "remove a type that no target names; its events stay").action(async (type, options) => {
    await api.call("DELETE /api/event-types/{type}", { params: { type } });
    showText(options, { type }, `Removed the event type ${type}.`);
  }),
]);

async function read(file: string): Promise<string> {
  return decodeUtf8(await (file === "-" ? buffer(process.stdin) : readFile(file)), "The file");
}
