import { type Command, Option } from "commander";
import { loadSettings } from "../environment";

/** For work on Tierhook itself: Next compiles pages from the source as they are asked for. */
const devOption = (): Option => new Option("--dev").default(false).hideHelp();

export function addProcessCommands(program: Command): void {
  program.commandsGroup("Run:");
  program
    .command("serve")
    .description("run everything: the database if none is given, the web process and a worker")
    .addOption(devOption())
    .action(async ({ dev }) => (await import("../processes/serve")).runServe(loadSettings(), dev));
  program
    .command("web")
    .description("run only the dashboard, the REST API and ingest")
    .addOption(devOption())
    .action(async ({ dev }) => (await import("../processes/web")).runWeb(loadSettings(), dev));
}
