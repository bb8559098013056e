import { type Command, Option } from "commander";
import { plural } from "@/lib/base/counts";
import { shellQuote } from "@/lib/base/shell-quote";
import type { StopReport } from "@/lib/controls/emergency/stops";
import type { Scope } from "@/lib/events/scope";
import { prepare } from "@/server/api/client/calls";
import { connect } from "../api";
import { type OutputOptions, say, show } from "../output";
import { followJob } from "./deliveries";
import { command, scopeOption } from "./options";

type Options = OutputOptions & { scope: Scope };

export function addEmergencyCommands(program: Command): void {
  const scope = (): Option => scopeOption("global, or account:<provider>:<email>").default("global");
  const mode = new Option("--mode <mode>", "data stops only sync, file, conflict and progress events");
  command(program, "stop", "emergency stop: send nothing, and keep what comes as dead letters")
    .addOption(scope())
    .addOption(mode.choices(["all", "data"]).default("all"))
    .option("--replace", "let mode data replace a stop of everything")
    .action(stop);
  command(program, "resume", "lift the emergency stop")
    .addOption(scope())
    .option("--replay", "also send what it stopped")
    .action(resume);
}

async function stop({
  scope,
  mode,
  replace,
  ...options
}: Options & { mode: StopReport["mode"]; replace?: boolean }): Promise<void> {
  const report = await (await connect()).call("POST /api/emergency", { body: { scope, mode, replace } });
  const what = report.mode === "all" ? "All sending" : "Sending of data events";
  show(options, report, () => {
    say(`${what} is stopped at ${scope}. Events are still taken in. Lift the stop with \`tierhook resume\`.`);
    if (report.mode !== mode) say("The stronger stop that was in force stays. To weaken it, add --replace.");
  });
}

async function resume({ scope, replay, ...options }: Options & { replay?: boolean }): Promise<void> {
  const api = await connect();
  const { headers } = await api.send(prepare("DELETE /api/emergency", { query: { scope, replay } }));
  const stopped = Number(headers["tierhook-stopped"]);
  const filter = Object.fromEntries(new URLSearchParams(String(headers["tierhook-replay-filter"])));
  if (!options.json) say(`Sending goes on at ${scope}.`);
  if (replay) return followJob(api, String(headers["tierhook-job"]), options);
  const counting = "tierhook-counting" in headers;
  show(options, { scope, stopped, counting, filter }, () => {
    if (stopped === 0 && !counting) return;
    const flags = Object.entries(filter).map(([name, value]) => `--${name.replace("_", "-")} ${shellWord(value)}`);
    say(
      `The stop left ${plural(stopped, "dead letter")}${counting ? " so far" : ""}. To send them:`,
      `  tierhook deliveries replay ${flags.join(" ")}`,
    );
  });
}

function shellWord(text: string): string {
  return /^[\w@:.+-]+$/.test(text) ? text : shellQuote(text);
}
