import type { Command } from "commander";
import { formatCount, plural } from "@/lib/base/counts";
import { HOLD_WORDS } from "@/lib/events/delivery";
import type { Health, LaneView } from "@/lib/health/lanes/schemas";
import type { Status } from "@/lib/health/status/schemas";
import { connect } from "../api";
import { EXIT } from "../failure";
import { localTime, type OutputOptions, say, sayTable, show } from "../output";
import { command } from "./options";

const WORST_FIRST: Health[] = ["down", "degraded", "healthy", "idle"];

export function addStatusCommand(program: Command): void {
  command(program, "status", `say how things stand; exits ${EXIT.attention} when something needs attention`).action(
    async (options: OutputOptions) => {
      const api = await connect();
      const [status, { items: lanes }] = await Promise.all([api.call("GET /api/status"), api.list("GET /api/targets")]);
      show(options, { ...status, lanes }, () => sayStatus(status, lanes));
      if (status.attention.length > 0) process.exitCode = EXIT.attention;
    },
  );
}

function sayStatus({ version, workers, totals, targets, attention, problems, mutes }: Status, lanes: LaneView[]): void {
  const figures = [
    plural(workers.length, "worker"),
    `${formatCount(totals.delivered)} delivered`,
    `${formatCount(totals.pending + totals.retrying)} waiting`,
    plural(totals.dead_letter, "dead letter"),
  ];
  say(`Tierhook ${version}: ${figures.join(", ")}`, "");
  const rank = ({ health }: LaneView): number => WORST_FIRST.indexOf(health);
  sayTable(
    ["HEALTH", "TARGET", "SCOPE", "WAITING", "DEAD", "DELIVERED", "LAST DELIVERED"],
    lanes
      .toSorted((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name))
      .map(({ health, state, name, scope_label, backlog }) => [
        state === "active" ? health : state,
        name,
        scope_label,
        backlog.pending + backlog.retrying,
        backlog.dead_letter,
        backlog.delivered,
        localTime(backlog.last_delivered_at),
      ]),
    "No targets yet. Add one with `tierhook webhook add`.",
  );
  const degraded = lanes.filter(({ health, reason }) => health === "degraded" && reason);
  if (degraded.length > 0) say("", ...degraded.map(({ name, reason }) => `${name}: ${reason?.cause}`));
  const holding = lanes.filter(({ hold }) => hold && hold.kind in HOLD_WORDS);
  if (holding.length > 0) say("", ...holding.map(({ name, hold }) => `${name}: ${hold?.message}`));
  const retried = totals.retrying > 0 && "Nothing needs attention yet, but some deliveries are being retried.";
  const calm = retried || (targets.degraded > 0 ? "Nothing needs attention yet." : "All is well.");
  const wrong: string[] = [];
  if (problems.open > 0)
    wrong.push(`${plural(problems.open, "problem is", "problems are")} open: see \`tierhook problems\`.`);
  if (attention.length > 0) wrong.push("Needs attention:");
  if (mutes > 0) say("", `${plural(mutes, "mute is", "mutes are")} in force: see \`tierhook mute list\`.`);
  say("", ...(wrong.length > 0 ? wrong : [calm]));
  for (const { message, next_step } of attention) say(`- ${message} ${next_step}`);
}
