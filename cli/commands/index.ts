import type { CommandUnknownOpts } from "commander";
import { token, user } from "./access";
import { backup, key, restore, storage } from "./backup";
import { account, config, eventType, pair } from "./config";
import { deliveries } from "./deliveries";
import { resume, stop } from "./emergency";
import { emit, events, inbox, refusals } from "./events";
import { mute, problems } from "./problems";
import { source } from "./source";
import { doctor, status } from "./status";
import { watch } from "./watch";
import { webhook } from "./webhook";

const CONFIGURE = [webhook, pair, account, config, source, watch, eventType, token, user];
const OPERATE = [status, problems, mute, deliveries, events, emit, refusals, inbox, stop, resume];
const MAINTAIN = [doctor, storage, backup, restore, key];

/** The commands that do one thing and end. */
export function addCommands(program: CommandUnknownOpts): void {
  // The reader has had enough, as in `tierhook deliveries list | head`.
  process.stdout.on("error", (error) => {
    if (error.code === "EPIPE") process.exit();
    throw error;
  });

  program.commandsGroup("Configure:");
  for (const command of CONFIGURE) program.addCommand(command);
  program.commandsGroup("Operate:");
  for (const command of [...OPERATE, ...MAINTAIN]) program.addCommand(command);
  program
    .command("mcp")
    .description("answer an assistant's questions over stdio, read-only and without secrets")
    .action(async () => (await import("../mcp")).serveMcp());
  passSettingsDown(program);
  program.helpCommand(true);
}

/** So that a mistake in any command gets the program's hint and exit code. `addCommand` does not see to that. */
function passSettingsDown(parent: CommandUnknownOpts): void {
  for (const child of parent.commands) passSettingsDown(child.copyInheritedSettings(parent));
}
