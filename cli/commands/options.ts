import { type Command, type CommandOptions, InvalidArgumentError, Option } from "commander";
import { ROLES } from "@/lib/base/roles";
import { UNITS } from "@/lib/events/schedule";
import { type Scope, scopeSchema } from "@/lib/events/scope";
import type { OutputOptions } from "../output";

/** A command with a result, which it can also give as JSON. */
export function command(parent: Command, usage: string, description: string, options?: CommandOptions): Command {
  return parent.command(usage, options).description(description).option("--json", "print the result as JSON");
}

export function scopeOption(description = "global, account:<provider>:<email> or pair:<uid>"): Option {
  return new Option("--scope <scope>", description).argParser((text): Scope => {
    const { data, error } = scopeSchema.safeParse(text);
    if (!data) throw new InvalidArgumentError(error.issues[0]?.message ?? "");
    return data;
  });
}

export function roleOption(holder: "user" | "token"): Option {
  const roles = ROLES.filter((role) => holder === "token" || role !== "ingest");
  return new Option("--role <role>", `what the ${holder} may do`).choices(roles).makeOptionMandatory();
}

/** For an option that is a length of time, such as 15m. */
export function seconds(text: string): number {
  const [, count, letter] = /^(\d+)([smhd]?)$/.exec(text) ?? [];
  const unit = Object.entries(UNITS).find(([name]) => name[0] === (letter || "s"));
  if (!count || !unit) throw new InvalidArgumentError("Write a whole number with s, m, h or d, such as 15m.");
  return Number(count) * unit[1];
}

/** For an option that may be given several times. */
export function repeated(value: string, before: string[] = []): string[] {
  return [...before, value];
}

export interface WriteOptions extends OutputOptions {
  dryRun?: boolean;
  rename?: boolean;
  removeDependants?: boolean;
}

export function dependantsOption(): Option {
  return new Option("--remove-dependants", "also remove the overrides at lower levels that this would break");
}
