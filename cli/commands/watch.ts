import { type Command, Option } from "commander";
import { notFound } from "@/lib/base/errors";
import { scheduleInWords } from "@/lib/events/schedule";
import type { WatchView } from "@/lib/health/watches/read";
import type { BodyOf } from "@/server/api/client/calls";
import { connect } from "../api";
import { localTime, type OutputOptions, say, sayTable, show } from "../output";
import { command, repeated, scopeOption, seconds } from "./options";

export interface ScheduleOptions {
  every?: number;
  cron?: string;
  timeZone?: string;
  grace?: number | "default";
}

interface Options extends OutputOptions, ScheduleOptions {
  name?: string;
  events?: string[];
  scope?: string;
  level?: "problem" | "urgent";
}
type Patch = BodyOf<"PATCH /api/watches/{id}">;

export function addWatchCommands(program: Command): void {
  const watch = program.command("watch").description("be told when an event fails to come");
  command(watch, "list", "list the watches and their states").action(list);
  withSettings(command(watch, "add <name>", "add a watch; without a schedule, past events set its period")).action(add);
  withSettings(command(watch, "edit <name>", "change a watch"))
    .option("--name <name>", "a new name")
    .action((name: string, options: Options) => patch(name, { ...settingsOf(options), name: options.name }, options));
  command(watch, "disable <name>", "switch a watch off").action((name, options) =>
    patch(name, { enabled: false }, options),
  );
  command(watch, "enable <name>", "switch it on again, counting from now").action((name, options) =>
    patch(name, { enabled: true }, options),
  );
  command(watch, "remove <name>", "remove a watch").action(remove);
}

function withSettings(parent: Command): Command {
  return withSchedule(parent)
    .option("--events <types>", "types or patterns, with commas between them", repeated)
    .addOption(scopeOption("count only the events of account:<provider>:<email> or pair:<uid>"))
    .addOption(new Option("--level <level>", "how much a miss matters").choices(["problem", "urgent"]));
}

export function withSchedule(parent: Command): Command {
  return parent
    .option("--every <time>", "the longest from one event to the next, such as 90s, 15m, 6h or 1d", seconds)
    .option("--cron <schedule>", "when the job runs, such as '30 2 * * *'")
    .option("--time-zone <name>", "of --cron, such as Europe/Berlin")
    .option("--grace <time>", "how late an event may be and how long a run may take, or default", (text) =>
      text === "default" ? text : seconds(text),
    );
}

export function scheduleOf({ every, cron, timeZone, grace }: ScheduleOptions) {
  return { every_seconds: every, cron, time_zone: timeZone, grace_seconds: grace === "default" ? null : grace };
}

function settingsOf({ events, scope, level, ...schedule }: Options): Patch {
  const types = events?.flatMap((list) => list.split(",").map((type) => type.trim()));
  return { events: types, scope, level, ...scheduleOf(schedule) };
}

function expectation(watch: WatchView): string {
  return `${watch.events.join(" or ")}${watch.scope ? ` of ${watch.scope}` : ""} ${scheduleInWords(watch)}`;
}

function sayWatch(watch: WatchView): void {
  if (!watch.enabled) say(`The watch ${watch.name} is switched off.`);
  else say(`The watch ${watch.name} expects ${expectation(watch)}. It is due at ${localTime(watch.due_at)}.`);
  for (const warning of watch.warnings) console.error(warning);
}

async function list(options: OutputOptions): Promise<void> {
  const page = await (await connect()).list("GET /api/watches");
  const rows = page.items.map((watch) => [
    watch.name,
    watch.enabled ? (watch.job?.state ?? watch.state) : "off",
    expectation(watch),
    localTime(watch.last_seen_at),
    watch.due_at && localTime(watch.due_at),
  ]);
  show(options, page, () => sayTable(["NAME", "STATE", "EXPECTS", "LAST SEEN", "DUE"], rows, "No watches yet."));
}

async function add(name: string, options: Options): Promise<void> {
  const api = await connect();
  const { events = [], ...settings } = settingsOf(options);
  if (events.length > 0 && settings.every_seconds === undefined && settings.cron === undefined) {
    const query = { events: events.join(), scope: options.scope };
    settings.every_seconds = (await api.call("GET /api/watches/proposal", { query })).every_seconds;
  }
  const watch = await api.call("POST /api/watches", { body: { ...settings, name, events } });
  show(options, watch, () => sayWatch(watch));
}

async function find(name: string): Promise<WatchView> {
  const { items } = await (await connect()).list("GET /api/watches");
  const watch = items.find((each) => each.name === name) ?? items.find(({ id }) => id === name);
  if (!watch) throw notFound(`watch "${name}"`);
  return watch;
}

async function patch(name: string, body: Patch, options: OutputOptions): Promise<void> {
  const { id } = await find(name);
  const watch = await (await connect()).call("PATCH /api/watches/{id}", { params: { id }, body });
  show(options, watch, () => sayWatch(watch));
}

async function remove(name: string, options: OutputOptions): Promise<void> {
  const watch = await find(name);
  await (await connect()).call("DELETE /api/watches/{id}", { params: { id: watch.id } });
  show(options, watch, () => say(`Removed the watch ${watch.name}.`));
}
