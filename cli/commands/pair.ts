import type { Command } from "commander";
import { accountScope, pairScope, type Scope } from "@/lib/events/scope";
import { type Api, connect } from "../api";
import { type OutputOptions, say, sayTable, show } from "../output";
import { confirmCautions } from "../write-with-care";
import { command, dependantsOption, type WriteOptions } from "./options";

interface PairOptions extends OutputOptions {
  uid?: string;
  provider?: string;
  account?: string;
  localPath?: string;
  remoteFolder?: string;
}

export function addPairCommands(program: Command): void {
  const pair = program.command("pair").description("list, add and remove synced folders");
  command(pair, "list", "list the pairs, with the scope of each").action(listPairs);
  command(pair, "add <label>", "add a pair, or adopt one that an event named")
    .option("--uid <uid>", "what its events carry as scope.pair_id; else the one that the sync daemon derives")
    .option("--provider <name>", "its account's provider; gdrive unless given")
    .option("--account <email>", "its account")
    .option("--local-path <folder>", "as the daemon's file has it")
    .option("--remote-folder <id>", "as the daemon's file has it; root unless given")
    .action(addPair);
  command(pair, "remove <uid>", "delete a pair and its own targets; its history stays").action(
    (uid: string, options: WriteOptions) =>
      remove(pairScope(uid), options, (api) => api.call("DELETE /api/pairs/{uid}", { params: { uid } })),
  );

  const account = program.command("account").description("add and remove cloud accounts");
  command(account, "add <provider> <email>", "add an account, or adopt one that an event named").action(addAccount);
  command(account, "remove <provider> <email>", "delete an account and its own targets; its pairs stay")
    .addOption(dependantsOption())
    .action((provider: string, email: string, options: WriteOptions) => {
      const query = { provider, email, remove_dependants: options.removeDependants };
      return remove(accountScope(query), options, (api) => api.call("DELETE /api/accounts", { query }));
    });
}

async function listPairs(options: OutputOptions): Promise<void> {
  const page = await (await connect()).list("GET /api/pairs");
  const rows = page.items.map(({ label, uid, account_id, local_path }) => [
    label,
    pairScope(uid),
    account_id,
    local_path,
  ]);
  show(options, page, () => sayTable(["PAIR", "SCOPE", "ACCOUNT", "FOLDER"], rows, "No pairs."));
}

async function addPair(label: string, options: PairOptions): Promise<void> {
  const { uid, provider, account: account_id, localPath: local_path, remoteFolder: remote_folder_id } = options;
  const api = await connect();
  const pair = await api.call("POST /api/pairs", {
    body: { label, uid, provider, account_id, local_path, remote_folder_id },
  });
  const scope = pairScope(pair.uid);
  const { event } = await api.call("GET /api/webhooks/explain", { query: { scope, event: "deletion.blocked" } });
  show(options, pair, () => {
    say(`Added ${label}. Its scope is ${scope}.`);
    if (event?.told === "no") say("warning: nobody would be told of a blocked deletion in it.");
  });
}

async function addAccount(provider: string, email: string, options: OutputOptions): Promise<void> {
  const account = await (await connect()).call("POST /api/accounts", { body: { provider, email } });
  show(options, account, () => say(`Added ${email}. Its scope is ${accountScope(account)}.`));
}

async function remove(scope: Scope, options: WriteOptions, write: (api: Api) => Promise<unknown>): Promise<void> {
  const api = await connect();
  const query = { scope, remove_dependants: options.removeDependants };
  await confirmCautions(await api.call("GET /api/scopes/deletion", { query }));
  await write(api);
  show(options, { scope }, () => say(`Removed ${scope}.`));
}
