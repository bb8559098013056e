import { setTimeout as sleep } from "node:timers/promises";
import { type Command, Option } from "commander";
import { countDeliveries, formatCount, plural } from "@/lib/base/counts";
import { TierhookError } from "@/lib/base/errors";
import { shellQuote } from "@/lib/base/shell-quote";
import type { BulkRequest, BulkResult, Job, LeftOut } from "@/lib/controls/bulk/schemas";
import { CATEGORIES, HOLD_WORDS, STATES } from "@/lib/events/delivery";
import type { DeliveryFilter } from "@/lib/history/deliveries/filter";
import { type Api, connect } from "../api";
import { EXIT } from "../failure";
import { localTime, type OutputOptions, say, sayTable, show, withProgress } from "../output";
import { type EventOptions, eventFilterOf, instant, laneId, limitOption, listOut, withEventFilters } from "./filters";
import { command } from "./options";

const POLL_MS = 200;
const DID = { replay: "Replayed", discard: "Discarded", backfill: "Queued" };

type FilterOptions = EventOptions &
  Pick<DeliveryFilter, "target" | "state" | "category" | "cause"> & {
    finishedSince?: string;
    finishedUntil?: string;
  };
type JobOptions = OutputOptions & { dryRun?: boolean; counted?: string; wait?: boolean };
type BulkOptions = FilterOptions & JobOptions & { except?: string[]; resend?: boolean };

export function addDeliveryCommands(program: Command): void {
  const deliveries = program.command("deliveries").description("list, replay, discard and backfill deliveries");
  withFilters(command(deliveries, "list", "list deliveries, newest first"))
    .addOption(limitOption())
    .action(list);
  command(deliveries, "show <id>", "show one delivery and each of its attempts").action(showOne);
  bulkCommand(deliveries, "replay", "send dead letters again").option("--resend", "allow delivered ones too");
  bulkCommand(deliveries, "discard", "dismiss dead letters, or with --state pending,retrying cancel what waits");
  const sendMissed = command(
    deliveries,
    "backfill <target>",
    "send a target the stored events that it wants and never had",
  );
  withJobOptions(withEventFilters(sendMissed)).action(backfill);
}

function withFilters(target: Command): Command {
  return withEventFilters(target)
    .option("--target <target>", "a target's name, key or id")
    .option("--state <states>", `one or more of ${STATES.join(",")}`)
    .addOption(new Option("--category <category>", "why it failed").choices(CATEGORIES))
    .option("--cause <cause>", "the status or error code that it failed with")
    .option("--finished-since <time>", "by when it became delivered, dead or discarded", instant)
    .option("--finished-until <time>", "likewise", instant);
}

function withJobOptions(target: Command): Command {
  return target
    .option("--dry-run", "only count them, and keep that set for an hour")
    .option("--counted <id>", "take exactly the set that a dry run counted")
    .option("--no-wait", "leave the job running, and return at once");
}

function bulkCommand(parent: Command, verb: "replay" | "discard", description: string): Command {
  return withJobOptions(
    withFilters(command(parent, `${verb} [ids...]`, `${description}: those named, or all that match`)),
  )
    .option("--except <ids>", "deliveries to leave alone, with commas", (text) => text.split(","))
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
      await sayStarted(api, await api.call(`POST /api/deliveries/${verb}`, { body }), verb, options);
    });
}

async function backfill(target: string, options: EventOptions & JobOptions): Promise<void> {
  const api = await connect();
  const { counted, dryRun } = options;
  const filter = eventFilterOf(options);
  const hasFilter = Object.values(filter).some((value) => value !== undefined);
  if (hasFilter === (counted !== undefined)) {
    throw new TierhookError("invalid", "Say which events: either a filter, such as --since 7d, or --counted.");
  }
  const id = await laneId(api, target);
  const body = { ...(hasFilter ? { filter } : { count_id: counted }), dry_run: dryRun, keep: dryRun };
  const result = await api.call("POST /api/targets/{id}/backfill", { params: { id }, body });
  await sayStarted(api, result, "backfill", options, ` ${shellQuote(target)}`);
}

async function sayStarted(
  api: Api,
  result: BulkResult,
  verb: Job["kind"],
  options: JobOptions,
  args = "",
): Promise<void> {
  if (result.job_id && options.wait !== false) return followJob(api, result.job_id, options);
  show(options, result, () => {
    say(`${options.dryRun ? "Would" : "Will"} ${verb} ${countDeliveries(result.matched)}.`);
    sayLeftOut(result.left_out);
    if (options.dryRun && result.matched > 0)
      console.error(`To take exactly these: tierhook deliveries ${verb}${args} --counted ${result.count_id}`);
  });
}

function sayLeftOut(leftOut: LeftOut[] = []): void {
  for (const { count, cause, next_step } of leftOut) say(`${formatCount(count)} cannot be sent. ${cause} ${next_step}`);
}

/** Follows a job to its end, and says what it did. */
export async function followJob(api: Api, job_id: string, options: OutputOptions): Promise<void> {
  const { kind, state, matched, done, skipped, left_out } = await follow(api, job_id);
  show(options, { matched, job_id, left_out, state, done, skipped }, () => {
    say(`${DID[kind]} ${countDeliveries(done - skipped)}.`);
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
  await listOut(api, "GET /api/deliveries", await filterOf(api, options), options, {
    head: ["ID", "QUEUED", "EVENT", "TARGET", "STATE", "ATTEMPTS", "LAST RESULT", "TITLE"],
    row: (item) => [
      item.id,
      localTime(item.created_at),
      item.event,
      item.target_name,
      item.state,
      item.attempts,
      item.explanation?.cause ?? String(item.last_status ?? ""),
      item.headline?.title,
    ],
    whenEmpty: "No delivery matches.",
  });
}

async function showOne(id: string, options: OutputOptions): Promise<void> {
  const delivery = await (await connect()).call("GET /api/deliveries/{id}", { params: { id } });
  show(options, delivery, () => {
    const { event, event_id, target_key, state, explanation, next_attempt_at, history } = delivery;
    say(`${event} ${event_id} to ${target_key}: ${state}${delivery.reminder ? ", as a reminder" : ""}`);
    if (explanation) say(`${explanation.cause} ${explanation.next_step}`);
    if (delivery.held) say(HOLD_WORDS[delivery.held]);
    const summary = history.at(-1)?.summary;
    if (summary) say(`It went in a summary of ${plural(summary.count, "message")}: ${summary.id}`);
    if (next_attempt_at) say(`Next attempt: ${localTime(next_attempt_at)}`);
    say("");
    sayTable(
      ["ATTEMPT", "AT", "MS", "RESULT", "NOTE"],
      history.map((made) => [
        made.attempt,
        localTime(made.at),
        Math.round(made.latency_ms),
        made.explanation?.cause ?? String(made.status ?? "delivered"),
        made.note,
      ]),
      "No attempt was made.",
    );
  });
}

async function filterOf(api: Api, options: FilterOptions): Promise<DeliveryFilter> {
  const { state, category, cause, finishedSince: finished_since, finishedUntil: finished_until } = options;
  // An empty value is passed on and refused: it must not turn into "everything".
  const target = options.target === undefined ? undefined : await laneId(api, options.target);
  return { ...eventFilterOf(options), target, state, category, cause, finished_since, finished_until };
}
