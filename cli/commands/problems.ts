import type { Command } from "commander";
import { plural } from "@/lib/base/counts";
import type { Scope } from "@/lib/events/scope";
import type { ProblemView } from "@/lib/health/problems/schemas";
import { connect } from "../api";
import { EXIT } from "../failure";
import { localTime, type OutputOptions, say, sayTable, show } from "../output";
import { limitOption } from "./filters";
import { command, scopeOption, seconds } from "./options";

export function addProblemCommands(program: Command): void {
  const problems = program.command("problems").description("see what is broken now, and acknowledge or close it");
  command(problems, "list", `list them; exits ${EXIT.attention} while one is unacknowledged`, { isDefault: true })
    .option("--closed", "list the closed ones")
    .option("--sender <name>", "only those of one source, or of the types that begin with this word")
    .addOption(limitOption())
    .action(list);
  command(problems, "ack <id>", "say that you know, which stops its reminders").action((id, options) =>
    act("acknowledge", id, options),
  );
  command(problems, "close <id>", "close one by hand, which tells nobody").action((id, options) =>
    act("close", id, options),
  );

  const mutes = program.command("mute").description("for a time, tell people nothing that matches: mute srv1 --for 2h");
  command(mutes, "add [text]", "mute what has this word in its title, source, watch or pair", { isDefault: true })
    .requiredOption("--for <time>", "such as 30m, 2h or 7d", withUnit)
    .option("--problem <id>", "only one problem")
    .option("--source <name>", "only what comes from one source")
    .addOption(scopeOption("only one account:<provider>:<email> or pair:<uid>; global is everything"))
    .option("--target <name>", "only at one target")
    .option("--dry-run", "only list the open problems that it would match")
    .action(mute);
  command(mutes, "list", "list the mutes that last now").action(listMutes);
  command(mutes, "lift <id>", "end a mute, so that what is still open is told").action(lift);
}

function stateOf({ closed_at, muted_until, acknowledged_at }: ProblemView): string {
  if (closed_at) return `closed ${localTime(closed_at)}`;
  return [acknowledged_at && "acknowledged", muted_until && "muted"].filter(Boolean).join(", ") || "open";
}

function sayProblems(problems: ProblemView[], whenEmpty: string): void {
  const rows = problems.map((problem) => [
    problem.id,
    problem.level,
    stateOf(problem),
    localTime(problem.opened_at),
    problem.count,
    problem.told.join(", ") || "nobody",
    problem.about,
    problem.title ?? problem.event,
  ]);
  sayTable(["ID", "LEVEL", "STATE", "SINCE", "REPORTS", "TOLD", "ABOUT", "WHAT"], rows, whenEmpty);
}

async function list(options: OutputOptions & { closed?: boolean; sender?: string; limit: number }): Promise<void> {
  const api = await connect();
  const state = options.closed ? "closed" : "open";
  const page = await api.list("GET /api/problems", { state, sender: options.sender }, options.limit);
  show(options, page, () => {
    sayProblems(page.items, `No problem is ${state}.`);
    if (page.next_cursor) say("", "There are more. Raise --limit, or filter.");
  });
  if (options.closed) return;
  // Also one that is past the limit.
  const isUnacknowledged = ({ acknowledged_at }: ProblemView): boolean => !acknowledged_at;
  const all = async () => (await api.list("GET /api/problems", { sender: options.sender })).items;
  if (page.items.some(isUnacknowledged) || (page.next_cursor && (await all()).some(isUnacknowledged))) {
    process.exitCode = EXIT.attention;
  }
}

async function act(deed: "acknowledge" | "close", id: string, options: OutputOptions): Promise<void> {
  const problem = await (await connect()).call(`POST /api/problems/{id}/${deed}`, { params: { id } });
  show(options, problem, () => say(`${deed === "close" ? "Closed" : "Acknowledged"}: ${problem.title}`));
}

interface MuteOptions extends OutputOptions {
  for: number;
  problem?: string;
  source?: string;
  scope?: Scope;
  target?: string;
  dryRun?: boolean;
}

async function mute(text: string | undefined, options: MuteOptions): Promise<void> {
  const api = await connect();
  const { problem: problem_id, source, scope, target } = options;
  const terms = { text, problem_id, source, scope, target };
  const matches = await api.call("GET /api/mutes/matches", { query: terms });
  const made = !options.dryRun && (await api.call("POST /api/mutes", { body: { ...terms, seconds: options.for } }));
  show(options, made || matches, () => {
    if (made) say(`Muted ${made.covers} until ${localTime(made.until)}. To end it: tierhook mute lift ${made.id}`);
    if (matches.count > 0) say(`It matches ${plural(matches.count, "open problem")}:`);
    sayProblems(matches.items, "It matches no problem that is open now.");
  });
}

async function listMutes(options: OutputOptions): Promise<void> {
  const page = await (await connect()).call("GET /api/mutes");
  const rows = page.items.map(({ id, until, created_by, covers }) => [id, localTime(until), created_by, covers]);
  show(options, page, () => sayTable(["ID", "UNTIL", "BY", "MUTES"], rows, "Nothing is muted."));
}

async function lift(id: string, options: OutputOptions): Promise<void> {
  await (await connect()).call("DELETE /api/mutes/{id}", { params: { id } });
  show(options, { id }, () => say(`Lifted mute ${id}.`));
}

/** A bare 2 is far more likely meant as hours than as seconds. */
function withUnit(text: string): number {
  return seconds(/\d$/.test(text) ? "" : text);
}
