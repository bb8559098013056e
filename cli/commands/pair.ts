import { accountScope, pairScope } from "@/lib/events/scope";
import { api } from "../api";
import { confirmCautions } from "../changes";
import { say, show, showList, showText } from "../output";
import { command, dependantsOption, group } from "./command";

export const pair = group("pair", "list, add and remove synced folders", [
  command("list", "list the pairs, with the scope of each").action(async (options) => {
    showList(options, await api.list("GET /api/pairs"), "No pairs.", (pair) => ({
      PAIR: pair.label,
      SCOPE: pairScope(pair.uid),
      ACCOUNT: pair.account_id,
      FOLDER: pair.local_path,
    }));
  }),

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
