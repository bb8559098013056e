import { setTimeout as sleep } from "node:timers/promises";
import { type Command, InvalidArgumentError, Option } from "commander";
import { countDeliveries, formatCount } from "@/lib/base/counts";
import { notFound, TierhookError } from "@/lib/base/errors";
import type { BulkRequest, Job, LeftOut } from "@/lib/controls/bulk/schemas";
import { CATEGORIES, STATES } from "@/lib/events/delivery";
import type { DeliveryFilter } from "@/lib/history/deliveries/filter";
import { type Api, connect } from "../api";
import { EXIT } from "../failure";
import { localTime, type OutputOptions, say, sayTable, show } from "../output";
import { withProgress } from "../progress";
import { command } from "./options";

const POLL_MS = 200;
const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

type FilterOptions = Omit<DeliveryFilter, "event_id" | "q" | "finished_since" | "finished_until"> & {
  eventId?: string;
  search?: string;
  finishedSince?: string;
  finishedUntil?: string;
};
type BulkOptions = FilterOptions &
  OutputOptions & { dryRun?: boolean; counted?: string; except?: string[]; resend?: boolean; wait?: boolean };

export function addDeliveryCommands(program: Command): void {
  const deliveries = program.command("deliveries").description("list, replay and discard deliveries");
  withFilters(command(deliveries, "list", "list deliveries, newest first"))
    .option("--limit <count>", "how many", wholeNumber, 50)
    .action(list);
  command(deliveries, "show <id>", "show one delivery and each of its attempts").action(showOne);
  bulkCommand(deliveries, "replay", "send dead letters again").option("--resend", "allow delivered ones too");
  bulkCommand(deliveries, "discard", "dismiss dead letters");
}

function withFilters(target: Command): Command {
  return target
    .option("--target <target>", "a target's name, key or id")
    .option("--state <states>", `one or more of ${STATES.join(",")}`)
    .addOption(new Option("--category <category>", "why it failed").choices(CATEGORIES))
    .option("--cause <cause>", "the status or error code that it failed with")
    .option("--search <text>", "the beginning of an event id, or part of a type, pair, account or target")
    .option("--event <type>", "an event type, or prefix.*")
    .option("--event-id <id>", "one event")
    .option("--pair <uid>", "one pair")
    .option("--account <email>", "one account")
    .option("--since <time>", "a date, an RFC 3339 time, or an age such as 90m, 12h or 7d", instant)
    .option("--until <time>", "likewise; a day or a minute counts whole", instant)
    .option("--finished-since <time>", "by when it became delivered, dead or discarded", instant)
    .option("--finished-until <time>", "likewise", instant);
}

function bulkCommand(parent: Command, verb: Job["kind"], description: string): Command {
  return withFilters(command(parent, `${verb} [ids...]`, `${description}: those named, or all that match`))
    .option("--except <ids>", "deliveries to leave alone, with commas", (text) => text.split(","))
    .option("--dry-run", "only count them, and keep that set for an hour")
    .option("--counted <id>", "take exactly the set that a dry run counted")
    .option("--no-wait", "leave the job running, and return at once")
    .action(async (ids: string[], options: BulkOptions) => {
      const api = await connect();
      const filter = await filterOf(api, options);
      const hasFilter = Object.values(filter).some((value) => value !== undefined);
      const { counted, except, dryRun, resend } = options;
      if ([ids.length > 0, hasFilter || except, counted !== undefined].filter(Boolean).length > 1) {
        throw new TierhookError("invalid", "Give ids or filters, not both, and neither with --counted.");
      }
      const which = counted !== undefined ? { count_id: counted } : ids.length > 0 ? { ids } : { filter, except };
      const body: BulkRequest = { ...which, dry_run: dryRun, keep: dryRun, resend };
      const result = await api.call(`POST /api/deliveries/${verb}`, { body });
      if (result.job_id && options.wait !== false) return followJob(api, result.job_id, options);
      show(options, result, () => {
        say(`${dryRun ? "Would" : "Will"} ${verb} ${countDeliveries(result.matched)}.`);
        sayLeftOut(result.left_out);
        if (dryRun && result.matched > 0)
          console.error(`To take exactly these: tierhook deliveries ${verb} --counted ${result.count_id}`);
      });
    });
}

function sayLeftOut(leftOut: LeftOut[] = []): void {
  for (const { count, cause, next_step } of leftOut) say(`${formatCount(count)} cannot be sent. ${cause} ${next_step}`);
}

/** Follows a replay or discard to its end, and says what it did. */
export async function followJob(api: Api, job_id: string, options: OutputOptions): Promise<void> {
  const { kind, state, matched, done, skipped, left_out } = await follow(api, job_id);
  show(options, { matched, job_id, left_out, state, done, skipped }, () => {
    say(`${kind === "replay" ? "Replayed" : "Discarded"} ${countDeliveries(done - skipped)}.`);
    sayLeftOut(left_out);
    if (skipped > 0) say(`Left ${formatCount(skipped)} alone that had changed meanwhile or cannot be sent.`);
    if (state === "cancelled") say("The job was cancelled before its end.");
  });
  if (state === "cancelled") process.exitCode = EXIT.failed;
}

function follow(api: Api, id: string): Promise<Job> {
  return withProgress(async (report) => {
    for (;;) {
      await sleep(POLL_MS);
      const job = await api.call("GET /api/jobs/{id}", { params: { id } });
      if (job.state !== "running") return job;
      if ((await api.call("GET /api/status")).workers.length === 0) {
        throw new TierhookError("no_worker", `No worker is running. Job ${id} is stored, and goes on when one starts.`);
      }
      report(`${formatCount(job.done)} of ${formatCount(job.matched)}`);
    }
  });
}

async function list(options: FilterOptions & OutputOptions & { limit: number }): Promise<void> {
  const api = await connect();
  const page = await api.list("GET /api/deliveries", await filterOf(api, options), options.limit);
  show(options, page, () => {
    sayTable(
      ["ID", "QUEUED", "EVENT", "TARGET", "STATE", "ATTEMPTS", "LAST RESULT"],
      page.items.map((item) => [
        item.id,
        localTime(item.created_at),
        item.event,
        item.target_name,
        item.state,
        item.attempts,
        item.explanation?.cause ?? String(item.last_status ?? ""),
      ]),
      "No delivery matches.",
    );
    if (page.next_cursor) say("", "There are more. Raise --limit, or filter.");
  });
}

async function showOne(id: string, options: OutputOptions): Promise<void> {
  const delivery = await (await connect()).call("GET /api/deliveries/{id}", { params: { id } });
  show(options, delivery, () => {
    const { event, event_id, target_key, state, explanation, next_attempt_at, history } = delivery;
    say(`${event} ${event_id} to ${target_key}: ${state}`);
    if (explanation) say(`${explanation.cause} ${explanation.next_step}`);
    if (next_attempt_at) say(`Next attempt: ${localTime(next_attempt_at)}`);
    say("");
    sayTable(
      ["ATTEMPT", "AT", "MS", "RESULT"],
      history.map((made) => [
        made.attempt,
        localTime(made.at),
        Math.round(made.latency_ms),
        made.explanation?.cause ?? String(made.status),
      ]),
      "No attempt was made.",
    );
  });
}

async function filterOf(api: Api, options: FilterOptions): Promise<DeliveryFilter> {
  const { state, category, cause, event, pair, account, since, until } = options;
  const { eventId, search, finishedSince, finishedUntil } = options;
  const renamed = { event_id: eventId, q: search, finished_since: finishedSince, finished_until: finishedUntil };
  // An empty value is passed on and refused: it must not turn into "everything".
  const target = options.target === undefined ? undefined : await laneId(api, options.target);
  return { target, state, category, cause, event, pair, account, since, until, ...renamed };
}

async function laneId(api: Api, target: string): Promise<string> {
  const lanes = (await api.list("GET /api/targets", { removed: true })).items;
  const named = lanes.filter(({ name, target_key }) => target === name || target === target_key);
  if (named.length > 1) {
    const keys = named.map(({ target_key }) => `'${target_key}'`).join(" or ");
    throw new TierhookError("invalid", `Several targets are named ${target}. Give its key: ${keys}.`);
  }
  const lane = named[0] ?? lanes.find(({ id }) => id === target);
  if (!lane) throw notFound(`target "${target}"`);
  return lane.id;
}

function instant(text: string): string {
  const [, count, unit] = /^(\d{1,5})([smhd])$/.exec(text) ?? [];
  return unit ? new Date(Date.now() - Number(count) * UNIT_MS[unit as keyof typeof UNIT_MS]).toISOString() : text;
}

function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}
