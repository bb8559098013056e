import { Option } from "commander";
import { scheduleInWords } from "@/lib/events/schedule";
import type { AnswerOf, BodyOf } from "@/server/api/client/calls";
import { api, findNamed } from "../api";
import { localTime, type OutputOptions, say, sayAside, show, showText } from "../output";
import { command, group, listCommand, type OptionsOf, repeated, scopeOption, seconds } from "./command";

type Watch = AnswerOf<"GET /api/watches/{id}">;
type Patch = BodyOf<"PATCH /api/watches/{id}">;

/** A command that takes a schedule: a watch's, or a job's. */
export function scheduleCommand<Usage extends string>(usage: Usage, description: string) {
  return command(usage, description)
    .option("--every <time>", "the longest from one event to the next, such as 90s, 15m, 6h or 1d", seconds)
    .option("--cron <schedule>", "when the job runs, such as '30 2 * * *'")
    .option("--time-zone <name>", "of --cron, such as Europe/Berlin")
    .option("--grace <time>", "how late an event may be and how long a run may take, or default", graceOf);
}

export function scheduleOf({ every, cron, timeZone, grace }: OptionsOf<typeof scheduleCommand>) {
  return { every_seconds: every, cron, time_zone: timeZone, grace_seconds: grace === "default" ? null : grace };
}

function graceOf(text: string): number | "default" {
  return text === "default" ? text : seconds(text);
}

function settingsCommand<Usage extends string>(usage: Usage, description: string) {
  return scheduleCommand(usage, description)
    .option("--events <types>", "types or patterns, with commas between them", repeated)
    .addOption(scopeOption("count only the events of account:<provider>:<email> or pair:<uid>"))
    .addOption(new Option("--level <level>", "how much a miss matters").choices(["problem", "urgent"]));
}

function settingsOf({ events, scope, level, ...schedule }: OptionsOf<typeof settingsCommand>): Patch {
  const types = events?.flatMap((list) => list.split(",").map((type) => type.trim()));
  return { events: types, scope, level, ...scheduleOf(schedule) };
}

export const watch = group("watch", "be told when an event fails to come", [
  listCommand("list the watches and their states", "GET /api/watches", "No watches yet.", (watch) => ({
    NAME: watch.name,
    STATE: watch.enabled ? (watch.job?.state ?? watch.state) : "off",
    EXPECTS: expectation(watch),
    "LAST SEEN": localTime(watch.last_seen_at),
    DUE: watch.due_at && localTime(watch.due_at),
  })),

  settingsCommand("add <name>", "add a watch; without a schedule, past events set its period").action(add),

  settingsCommand("edit <name>", "change a watch")
    .option("--name <name>", "a new name")
    .action((name, options) => patch(name, { ...settingsOf(options), name: options.name }, options)),

  command("disable <name>", "switch a watch off").action((name, options) => patch(name, { enabled: false }, options)),

  command("enable <name>", "switch it on again, counting from now").action((name, options) =>
    patch(name, { enabled: true }, options),
  ),

  command("remove <name>", "remove a watch").action(async (name, options) => {
    const watch = findNamed(await api.list("GET /api/watches"), "watch", name);
    await api.call("DELETE /api/watches/{id}", { params: { id: watch.id } });
    showText(options, watch, `Removed the watch ${watch.name}.`);
  }),
]);

async function add(name: string, options: OptionsOf<typeof settingsCommand>): Promise<void> {
  const { events = [], ...settings } = settingsOf(options);
  if (events.length > 0 && settings.every_seconds === undefined && settings.cron === undefined) {
    const query = { events: events.join(), scope: options.scope };
    settings.every_seconds = (await api.call("GET /api/watches/proposal", { query })).every_seconds;
  }
  showWatch(options, await api.call("POST /api/watches", { body: { ...settings, name, events } }));
}

async function patch(name: string, body: Patch, options: OutputOptions): Promise<void> {
  const { id } = findNamed(await api.list("GET /api/watches"), "watch", name);
  showWatch(options, await api.call("PATCH /api/watches/{id}", { params: { id }, body }));
}

function showWatch(options: OutputOptions, watch: Watch): void {
  show(options, watch, () => {
    if (!watch.enabled) say(`The watch ${watch.name} is switched off.`);
    else say(`The watch ${watch.name} expects ${expectation(watch)}. It is due at ${localTime(watch.due_at)}.`);
    sayAside(...watch.warnings);
  });
}

function expectation(watch: Watch): string {
  return `${watch.events.join(" or ")}${watch.scope ? ` of ${watch.scope}` : ""} ${scheduleInWords(watch)}`;
}
