import type { Command } from "commander";
import { addBackupCommands } from "./backup";
import { addConfigCommands } from "./config";
import { addDeliveryCommands } from "./deliveries";
import { addDoctorCommand } from "./doctor";
import { addEmergencyCommands } from "./emergency";
import { addEmitCommand } from "./emit";
import { addEventCommands, addEventTypeCommands } from "./events";
import { addPairCommands } from "./pair";
import { addProblemCommands } from "./problems";
import { addRefusalCommands } from "./refusals";
import { addSourceCommands } from "./source";
import { addStatusCommand } from "./status";
import { addTokenCommands } from "./token";
import { addUserCommands } from "./user";
import { addWatchCommands } from "./watch";
import { addWebhookCommands } from "./webhook";

/** The commands that do one thing and end. */
export function addCommands(program: Command): void {
  // The reader has had enough, as in `tierhook deliveries list | head`.
  process.stdout.on("error", (error) => {
    if (error.code === "EPIPE") process.exit();
    throw error;
  });

  program.commandsGroup("Configure:");
  addWebhookCommands(program);
  addPairCommands(program);
  addConfigCommands(program);
  addSourceCommands(program);
  addWatchCommands(program);
  addEventTypeCommands(program);
  addTokenCommands(program);
  addUserCommands(program);
  program.commandsGroup("Operate:");
  addStatusCommand(program);
  addProblemCommands(program);
  addDeliveryCommands(program);
  addEventCommands(program);
  addEmitCommand(program);
  addRefusalCommands(program);
  addEmergencyCommands(program);
  addDoctorCommand(program);
  addBackupCommands(program);
  program
    .command("mcp")
    .description("answer an assistant's questions over stdio, read-only and without secrets")
    .action(async () => (await import("../mcp/server")).serveMcp());
  program.helpCommand(true);
}
