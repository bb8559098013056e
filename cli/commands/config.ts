// The configuration as a file, and the records in it: event types, pairs and accounts.

import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { decodeUtf8, printable } from "@/lib/base/encoding";
import { scopesOf } from "@/lib/config/configuration";
import { accountScope, pairScope } from "@/lib/events/scope";
import { api } from "../api";
import { confirmCautions, diffLines, secretLines, writeWithCare } from "../changes";
import { say, show, showText } from "../output";
import { sayScopes } from "../resolver-tables";
import { command, dependantsOption, group, listCommand, scopeOption } from "./command";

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
  listCommand("list the known types", "GET /api/event-types", "None.", (known) => ({
    TYPE: known.type,
    ORIGIN: known.origin,
    DESCRIPTION: known.description,
  })),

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

export const pair = group("pair", "list, add and remove synced folders", [
  listCommand("list the pairs, with the scope of each", "GET /api/pairs", "No pairs.", (pair) => ({
    PAIR: pair.label,
    SCOPE: pairScope(pair.uid),
    ACCOUNT: pair.account_id,
    FOLDER: pair.local_path,
  })),

  command("add <label>", "add a pair, or adopt one that an event named")
    .option("--uid <uid>", "what its events carry as scope.pair_id; else the one that the sync daemon derives")
    .option("--provider <name>", "its account's provider; gdrive unless given")
    .option("--account <email>", "its account")
    .option("--local-path <folder>", "as the daemon's file has it")
    .option("--remote-folder <id>", "as the daemon's file has it; root unless given")
    .action(async (label, { uid, provider, account, localPath, remoteFolder, ...options }) => {
      const body = { label, uid, provider, account_id: account, local_path: localPath, remote_folder_id: remoteFolder };
      const pair = await api.call("POST /api/pairs", { body });
      const scope = pairScope(pair.uid);
      const { event } = await api.call("GET /api/webhooks/explain", { query: { scope, event: "deletion.blocked" } });
      show(options, pair, () => {
        say(`Added ${label}. Its scope is ${scope}.`);
        if (event?.told === "no") say("warning: nobody would be told of a blocked deletion in it.");
      });
    }),

  command("remove <uid>", "delete a pair and its own targets; its history stays").action(async (uid, options) => {
    const scope = pairScope(uid);
    await confirmCautions(await api.call("GET /api/scopes/deletion", { query: { scope } }));
    await api.call("DELETE /api/pairs/{uid}", { params: { uid } });
    showText(options, { scope }, `Removed ${scope}.`);
  }),
]);

export const account = group("account", "add and remove cloud accounts", [
  command("add <provider> <email>", "add an account, or adopt one that an event named").action(
    async (provider, email, options) => {
      const account = await api.call("POST /api/accounts", { body: { provider, email } });
      showText(options, account, `Added ${email}. Its scope is ${accountScope(account)}.`);
    },
  ),

  command("remove <provider> <email>", "delete an account and its own targets; its pairs stay")
    .addOption(dependantsOption)
    .action(async (provider, email, { removeDependants: remove_dependants, ...options }) => {
      const scope = accountScope({ provider, email });
      await confirmCautions(await api.call("GET /api/scopes/deletion", { query: { scope, remove_dependants } }));
      await api.call("DELETE /api/accounts", { query: { provider, email, remove_dependants } });
      showText(options, { scope }, `Removed ${scope}.`);
    }),
]);
