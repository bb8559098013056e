import { formatCount, plural } from "@/lib/base/counts";
import { HOLD_WORDS } from "@/lib/events/delivery";
import type { LaneView } from "@/lib/health/lanes/schemas";
import type { Status } from "@/lib/health/status/schemas";
import { api } from "../api";
import { EXIT } from "../failure";
import { localTime, type Row, say, sayRows, show } from "../output";
import { command } from "./command";

export const status = command("status", `say how things stand; exits ${EXIT.attention} when something needs attention`);
status.action(async (options) => {
  const status = await api.call("GET /api/status");
  const { items: lanes } = await api.list("GET /api/targets", { order: "worst" });
  show(options, { ...status, lanes }, () => sayStatus(status, lanes));
  if (status.attention.length > 0) process.exitCode = EXIT.attention;
});

export const doctor = command("doctor", "check the installation, and say how to mend what is wrong");
doctor.action(async (options) => {
  const checks = await (await import("../doctor")).examine();
  const ok = checks.every((check) => check.ok);
  show(options, { ok, checks }, () => {
    for (const { name, ok, finding, fix } of checks) {
      say(`${ok ? "ok  " : "FAIL"}  ${name.padEnd(10)}${finding}`);
      if (fix) say(`${" ".repeat(16)}${fix}`);
    }
  });
  if (!ok) process.exitCode = EXIT.attention;
});

function sayStatus({ version, workers, totals, targets, attention, problems, mutes }: Status, lanes: LaneView[]): void {
  const figures = [
    plural(workers.length, "worker"),
    `${formatCount(totals.delivered)} delivered`,
    `${formatCount(totals.pending + totals.retrying)} waiting`,
    plural(totals.dead_letter, "dead letter"),
  ];
  say(`Tierhook ${version}: ${figures.join(", ")}`, "");
  sayRows(lanes.map(laneRow), "No targets yet. Add one with `tierhook webhook add`.");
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

function laneRow({ health, state, name, scope_label, backlog }: LaneView): Row {
  return {
    HEALTH: state === "active" ? health : state,
    TARGET: name,
    SCOPE: scope_label,
    WAITING: backlog.pending + backlog.retrying,
    DEAD: backlog.dead_letter,
    DELIVERED: backlog.delivered,
    "LAST DELIVERED": localTime(backlog.last_delivered_at),
  };
}
