import { type Command, Option } from "commander";
import { loadSettings } from "../environment";

/** For work on Tierhook itself: Next compiles pages from the source as they are asked for. */
const dev = new Option("--dev").default(false).hideHelp();
/** For the children of serve, whose environment is complete as they get it. */
const noDotenv = new Option("--no-dotenv").hideHelp();

export function addProcessCommands(program: Command): void {
  program.commandsGroup("Run:");
  program
    .command("serve")
    .description("run everything: the database if none is given, the web process and a worker")
    .addOption(dev)
    .action(async ({ dev }) => (await import("../processes/serve")).serve(loadSettings(), dev));
  program
    .command("web")
    .description("run only the dashboard, the REST API and ingest")
    .addOption(dev)
    .addOption(noDotenv)
    .addOption(new Option("--restarted").hideHelp())
    .action(async ({ dotenv, ...flags }) => (await import("../processes/web")).runWeb(loadSettings(dotenv), flags));
  program
    .command("worker")
    .description("run only delivery; any number of workers may share a database")
    .addOption(noDotenv)
    .action(async ({ dotenv }) => (await import("../processes/worker")).runWorker(loadSettings(dotenv)));
  program
    .command("demo")
    .description("run everything on throw-away sample data, with receivers and a stream of events")
    .addOption(dev)
    .action(async ({ dev }) => {
      loadSettings();
      await (await import("../demo/run")).runDemo(dev);
    });
}
