import { Option } from "commander";
import { ROLES } from "@/lib/base/roles";
import { api, findNamed } from "../api";
import { localTime, showList, showText } from "../output";
import { command, group } from "./command";

export const token = group("token", "make and remove API tokens", [
  command("list", "list the tokens").action(async (options) => {
    showList(options, await api.list("GET /api/tokens"), "No tokens yet.", (token) => ({
      ID: token.id,
      NAME: token.name,
      ROLE: token.role,
      "ENDS IN": token.hint,
      "MADE BY": token.made_by,
      "LAST USED": localTime(token.last_used_at),
    }));
  }),

  command("create <name>", "make a token and print it, this once")
    .alias("add")
    .addOption(new Option("--role <role>", "what the token may do").choices(ROLES).makeOptionMandatory())
    .action(async (name, options) => {
      const made = await api.call("POST /api/tokens", { body: { name, role: options.role } });
      // Stdout holds the token alone, for TOKEN=$(tierhook token create …).
      if (!options.json) console.error("Copy the token now. It is not shown again.");
      showText(options, made, made.token);
    }),

  command("remove <name>", "remove a token, by its name or id")
    .alias("revoke")
    .action(async (name, options) => {
      const token = findNamed(await api.list("GET /api/tokens"), "token", name);
      await api.call("DELETE /api/tokens/{id}", { params: { id: token.id } });
      showText(options, token, `Removed the token ${token.name}.`);
    }),
]);
