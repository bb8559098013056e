#!/usr/bin/env node
import { Command } from "commander";
import { VERSION } from "@/lib/base/version";
import { addProcessCommands } from "./commands/processes";
import { EXIT, exitWith } from "./failure";

const program = new Command("tierhook")
  .description("Delivers webhooks from your own server, with retries, replay and a dashboard")
  .version(VERSION)
  .showHelpAfterError("Add --help to see how it is used.")
  .exitOverride(({ exitCode }) => process.exit(exitCode && EXIT.usage));

addProcessCommands(program);
// A process that runs for months loads only what it uses.
if (!program.commands.some((command) => command.name() === process.argv[2])) {
  (await import("./commands")).addCommands(program);
}

await program.parseAsync().catch(exitWith);
