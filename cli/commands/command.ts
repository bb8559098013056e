// How a command is declared, and the options that several of them take.

import { Command, type CommandUnknownOpts, InvalidArgumentError, Option } from "commander";
import { UNITS } from "@/lib/events/schedule";
import { scopeSchema } from "@/lib/events/schemas";
import type { Scope } from "@/lib/events/scope";
import type { ItemOf, ListName } from "@/server/api/client/pages";
import { api } from "../api";
import { type Row, showList } from "../output";

/** A command with a result, which it can also give as JSON. `usage` is its name and its arguments. */
export function command<Usage extends string>(usage: Usage, description: string) {
  return new Command().command(usage).description(description).option("--json", "print the result as JSON");
}

/** A group's `list`, which shows all that a route has. */
export function listCommand<Name extends ListName>(
  description: string,
  route: Name,
  whenEmpty: string,
  row: (item: ItemOf<Name>) => Row,
) {
  return command("list", description).action(async (options) =>
    showList(options, await api.list(route), whenEmpty, row),
  );
}

/** A command that only holds others. */
export function group(name: string, description: string, commands: CommandUnknownOpts[], byDefault = false): Command {
  const parent = new Command(name).description(description);
  for (const child of commands) parent.addCommand(child, { isDefault: byDefault && child === commands[0] });
  return parent;
}

/** Likewise, but the first runs when the user names none. */
export const groupWithDefault: typeof group = (name, description, commands) => group(name, description, commands, true);

/** The options of the commands that a function declares. */
export type OptionsOf<Declare> = Declare extends (...args: never[]) => { opts(): infer Options } ? Options : never;

export function scopeOption(description = "global, account:<provider>:<email> or pair:<uid>") {
  return new Option("--scope <scope>", description).argParser((text): Scope => {
    const { data, error } = scopeSchema.safeParse(text);
    if (!data) throw new InvalidArgumentError(error.issues[0]?.message ?? "");
    return data;
  });
}

export const limitOption = new Option("--limit <count>", "how many").default(50).argParser((text) => {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
});

export const dependantsOption = new Option(
  "--remove-dependants",
  "also remove the overrides at lower levels that this would break",
);

/** For an option that is a length of time, such as 15m. */
export function seconds(text: string): number {
  const [, count, letter] = /^(\d+)([smhd]?)$/.exec(text) ?? [];
  const unit = Object.entries(UNITS).find(([name]) => name[0] === (letter || "s"));
  if (!count || !unit) throw new InvalidArgumentError("Write a whole number with s, m, h or d, such as 15m.");
  return Number(count) * unit[1];
}

/** For an option that is a time. An age such as 12h is counted back from now, and the server reads anything else. */
export function instant(text: string): string {
  return /^\d{1,5}[smhd]$/.test(text) ? new Date(Date.now() - seconds(text) * 1000).toISOString() : text;
}

/** For an option that may be given several times. */
export function repeated(value: string, before: string[] = []): string[] {
  return [...before, value];
}
