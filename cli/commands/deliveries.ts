import { setTimeout as sleep } from "node:timers/promises";
import type { Command, OptionValues } from "commander";
import { countDeliveries, formatCount, plural } from "@/lib/base/counts";
import { shellQuote } from "@/lib/base/encoding";
import { TierhookError } from "@/lib/base/errors";
import type { BulkResult, Job, LeftOut } from "@/lib/controls/bulk/schemas";
import { HOLD_WORDS } from "@/lib/events/delivery";
import type { AnswerOf } from "@/server/api/client/calls";
import { api } from "../api";
import { EXIT } from "../failure";
import { localTime, type OutputOptions, say, sayAside, sayRows, show, withProgress } from "../output";
import { command, group, limitOption, type OptionsOf } from "./command";
import { deliveriesCommand, deliveryFilterOf, eventFilterOf, eventsCommand, laneId, showSearch } from "./filters";

const POLL_MS = 200;
const DID = { replay: "Replayed", discard: "Discarded", backfill: "Queued" };

export const deliveries = group("deliveries", "list, replay, discard and backfill deliveries", [
  deliveriesCommand("list", "list deliveries, newest first")
    .addOption(limitOption)
    .action(async (options) => {
      const filter = await deliveryFilterOf(options);
      await showSearch("GET /api/deliveries", filter, options, "No delivery matches.", (delivery) => ({
        ID: delivery.id,
        QUEUED: localTime(delivery.created_at),
        EVENT: delivery.event,
        TARGET: delivery.target_name,
        STATE: delivery.state,
        ATTEMPTS: delivery.attempts,
        "LAST RESULT": delivery.explanation?.cause ?? String(delivery.last_status ?? ""),
        TITLE: delivery.headline?.title,
      }));
    }),

  command("show <id>", "show one delivery and each of its attempts").action(async (id, options) => {
    const delivery = await api.call("GET /api/deliveries/{id}", { params: { id } });
    show(options, delivery, () => sayDelivery(delivery));
  }),

  bulkCommand("replay", "send dead letters again")
    .option("--resend", "allow delivered ones too")
    .action((ids, options) => startBulk("replay", ids, options)),

  bulkCommand("discard", "dismiss dead letters, or with --state pending,retrying cancel what waits").action(
    (ids, options) => startBulk("discard", ids, options),
  ),

  asJob(eventsCommand("backfill <target>", "send a target the stored events that it wants and never had")).action(
    async (target, options) => {
      const { counted, dryRun } = options;
      const filter = eventFilterOf(options);
      if (isGiven(filter) === (counted !== undefined)) {
        throw new TierhookError("invalid", "Say which events: either a filter, such as --since 7d, or --counted.");
      }
      const body = { ...(isGiven(filter) ? { filter } : { count_id: counted }), dry_run: dryRun, keep: dryRun };
      const result = await api.call("POST /api/targets/{id}/backfill", { params: { id: await laneId(target) }, body });
      await showStarted(result, "backfill", options, ` ${shellQuote(target)}`);
    },
  ),
]);

/** Adds the options of a command that starts a job on the server. */
function asJob<Args extends unknown[], Options extends OptionValues>(target: Command<Args, Options>) {
  return target
    .option("--dry-run", "only count them, and keep that set for an hour")
    .option("--counted <id>", "take exactly the set that a dry run counted")
    .option("--no-wait", "leave the job running, and return at once");
}

function bulkCommand(verb: "replay" | "discard", description: string) {
  const filtered = deliveriesCommand(`${verb} [ids...]`, `${description}: those named, or all that match`);
  return asJob(filtered).option("--except <ids>", "deliveries to leave alone, with commas", (text) => text.split(","));
}

type BulkOptions = OptionsOf<typeof bulkCommand> & { resend?: boolean };

async function startBulk(verb: "replay" | "discard", ids: string[], options: BulkOptions): Promise<void> {
  const filter = await deliveryFilterOf(options);
  const { counted, except, dryRun, resend } = options;
  if ([ids.length > 0, isGiven(filter) || except, counted !== undefined].filter(Boolean).length > 1) {
    throw new TierhookError("invalid", "Give ids or filters, not both, and neither with --counted.");
  }
  const which = counted !== undefined ? { count_id: counted } : ids.length > 0 ? { ids } : { filter, except };
  const body = { ...which, dry_run: dryRun, keep: dryRun, resend };
  await showStarted(await api.call(`POST /api/deliveries/${verb}`, { body }), verb, options);
}

function isGiven(filter: object): boolean {
  return Object.values(filter).some((value) => value !== undefined);
}

async function showStarted(result: BulkResult, verb: Job["kind"], options: BulkOptions, args = ""): Promise<void> {
  if (result.job_id && options.wait) return followJob(result.job_id, options);
  show(options, result, () => {
    say(`${options.dryRun ? "Would" : "Will"} ${verb} ${countDeliveries(result.matched)}.`);
    sayLeftOut(result.left_out);
    if (options.dryRun && result.matched > 0)
      sayAside(`To take exactly these: tierhook deliveries ${verb}${args} --counted ${result.count_id}`);
  });
}

function sayLeftOut(leftOut: LeftOut[] = []): void {
  for (const { count, cause, next_step } of leftOut) say(`${formatCount(count)} cannot be sent. ${cause} ${next_step}`);
}

/** Follows a job to its end, and says what it did. */
export async function followJob(job_id: string, options: OutputOptions): Promise<void> {
  const { kind, state, matched, done, skipped, left_out } = await follow(job_id);
  show(options, { matched, job_id, left_out, state, done, skipped }, () => {
    say(`${DID[kind]} ${countDeliveries(done - skipped)}.`);
    sayLeftOut(left_out);
    if (skipped > 0) say(`Left ${formatCount(skipped)} alone that had changed meanwhile or cannot be sent.`);
    if (state === "cancelled") say("The job was cancelled before its end.");
  });
  if (state === "cancelled") process.exitCode = EXIT.failed;
}

function follow(id: string): Promise<Job> {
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

function sayDelivery(delivery: AnswerOf<"GET /api/deliveries/{id}">): void {
  const { event, event_id, target_key, state, explanation, next_attempt_at, history } = delivery;
  say(`${event} ${event_id} to ${target_key}: ${state}${delivery.reminder ? ", as a reminder" : ""}`);
  if (explanation) say(`${explanation.cause} ${explanation.next_step}`);
  if (delivery.held) say(HOLD_WORDS[delivery.held]);
  const summary = history.at(-1)?.summary;
  if (summary) say(`It went in a summary of ${plural(summary.count, "message")}: ${summary.id}`);
  if (next_attempt_at) say(`Next attempt: ${localTime(next_attempt_at)}`);
  say("");
  const attempts = history.map((made) => ({
    ATTEMPT: made.attempt,
    AT: localTime(made.at),
    MS: Math.round(made.latency_ms),
    RESULT: made.explanation?.cause ?? String(made.status ?? "delivered"),
    NOTE: made.note,
  }));
  sayRows(attempts, "No attempt was made.");
}
