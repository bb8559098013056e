import type { Command } from "commander";
import type { Token } from "@/lib/access/tokens";
import { notFound } from "@/lib/base/errors";
import { connect } from "../api";
import { localTime, type OutputOptions, say, sayTable, show } from "../output";
import { command, roleOption } from "./options";

export function addTokenCommands(program: Command): void {
  const token = program.command("token").description("make and remove API tokens");
  command(token, "list", "list the tokens").action(list);
  command(token, "create <name>", "make a token and print it, this once")
    .alias("add")
    .addOption(roleOption("token"))
    .action(create);
  command(token, "remove <name>", "remove a token, by its name or id").alias("revoke").action(remove);
}

async function list(options: OutputOptions): Promise<void> {
  const page = await (await connect()).list("GET /api/tokens");
  const rows = page.items.map((token) => [
    token.id,
    token.name,
    token.role,
    token.hint,
    token.made_by ?? "",
    localTime(token.last_used_at),
  ]);
  show(options, page, () =>
    sayTable(["ID", "NAME", "ROLE", "ENDS IN", "MADE BY", "LAST USED"], rows, "No tokens yet."),
  );
}

async function create(name: string, { role, ...options }: OutputOptions & { role: Token["role"] }): Promise<void> {
  const made = await (await connect()).call("POST /api/tokens", { body: { name, role } });
  show(options, made, () => {
    // Stdout holds the token alone, for TOKEN=$(tierhook token create …).
    console.error("Copy the token now. It is not shown again.");
    say(made.token);
  });
}

async function remove(name: string, options: OutputOptions): Promise<void> {
  const api = await connect();
  const { items } = await api.list("GET /api/tokens");
  const token = items.find((each) => each.name === name) ?? items.find(({ id }) => id === name);
  if (!token) throw notFound(`token "${name}"`);
  await api.call("DELETE /api/tokens/{id}", { params: { id: token.id } });
  show(options, token, () => say(`Removed the token ${token.name}.`));
}
