import { Option } from "commander";
import { plural } from "@/lib/base/counts";
import { shellQuote } from "@/lib/base/encoding";
import { prepare } from "@/server/api/client/calls";
import { api } from "../api";
import { say, show } from "../output";
import { command, scopeOption } from "./command";
import { followJob } from "./deliveries";

const scope = scopeOption("global, or account:<provider>:<email>").default("global");
const mode = new Option("--mode <mode>", "data stops only sync, file, conflict and progress events");

export const stop = command("stop", "emergency stop: send nothing, and keep what comes as dead letters")
  .addOption(scope)
  .addOption(mode.choices(["all", "data"]).default("all"))
  .option("--replace", "let mode data replace a stop of everything")
  .action(async ({ scope, mode, replace, ...options }) => {
    const report = await api.call("POST /api/emergency", { body: { scope, mode, replace } });
    const what = report.mode === "all" ? "All sending" : "Sending of data events";
    show(options, report, () => {
      say(`${what} is stopped at ${scope}. Events are still taken in. Lift the stop with \`tierhook resume\`.`);
      if (report.mode !== mode) say("The stronger stop that was in force stays. To weaken it, add --replace.");
    });
  });

export const resume = command("resume", "lift the emergency stop")
  .addOption(scope)
  .option("--replay", "also send what it stopped")
  .action(async ({ scope, replay, ...options }) => {
    const { headers } = await api.send(prepare("DELETE /api/emergency", { query: { scope, replay } }));
    const stopped = Number(headers["tierhook-stopped"]);
    const filter = Object.fromEntries(new URLSearchParams(String(headers["tierhook-replay-filter"])));
    if (!options.json) say(`Sending goes on at ${scope}.`);
    if (replay) return followJob(String(headers["tierhook-job"]), options);
    const counting = "tierhook-counting" in headers;
    show(options, { scope, stopped, counting, filter }, () => {
      if (stopped === 0 && !counting) return;
      const flags = Object.entries(filter).map(([name, value]) => `--${name.replace("_", "-")} ${shellWord(value)}`);
      say(
        `The stop left ${plural(stopped, "dead letter")}${counting ? " so far" : ""}. To send them:`,
        `  tierhook deliveries replay ${flags.join(" ")}`,
      );
    });
  });

function shellWord(text: string): string {
  return /^[\w@:.+-]+$/.test(text) ? text : shellQuote(text);
}
