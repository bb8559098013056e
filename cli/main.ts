#!/usr/bin/env node
import { Command } from "commander";
import { VERSION } from "@/lib/version";
import { addProcessCommands } from "./commands/processes";
import { exitWith } from "./failure";

// Each command imports what it needs when it runs, so that a worker never loads Next, nor serve the database driver.
const program = new Command("tierhook")
  .description("A self-hosted webhook dispatcher with an admin dashboard")
  .version(VERSION)
  .showHelpAfterError("Add --help to see how it is used.");

addProcessCommands(program);

await program.parseAsync().catch(exitWith);
