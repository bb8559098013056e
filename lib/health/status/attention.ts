// What is wrong with Tierhook itself, in words, each with what to do about it.
import type { Context } from "@/lib/base/context";
import { formatCount, formatDuration, plural } from "@/lib/base/counts";
import type { EmergencyStop } from "@/lib/config/routing";
import type { WatchSettings } from "@/lib/config/watches";
import { type LiveWorker, missingSecretsOf } from "@/lib/config-edit/lacks";
import { scheduleInWords } from "@/lib/events/schedule";
import { listRefusals, type Refusal } from "@/lib/ingest/refusals";
import { causeOf } from "@/lib/ingest/tallies";
import { diskTrouble } from "@/lib/install/disk/watch";
import type { Trouble } from "@/lib/install/troubles";
import { totalOf } from "@/lib/queue/tallies";
import { currentConfiguration } from "@/lib/routing/current";
import { behind, reasonOf } from "../lanes/health";
import type { LaneRow } from "../lanes/rows";
import type { Attention } from "./schemas";

function item(kind: Attention["kind"], message: string, next_step: string, lane?: LaneRow): Attention {
  if (!lane) return { kind, message, next_step, target_id: null };
  const name = lane.scope === "global" ? lane.name : `${lane.name} (${lane.scope})`;
  return { kind, message: `${name} ${message}`, next_step, target_id: String(lane.id) };
}

const READ_TROUBLES = `
  select exists (select from managed_file where sealed_error is not null) as bad_file,
         (select to_json(troubles) from troubles where subject = 'backup' and state <> 'recovered') as backup,
         (select count(*) from inbox where refusal is not null) as inbox`;
type Troubles = { bad_file: boolean; backup: Trouble | null; inbox: number };

/** Worst first. */
export async function readAttention(
  ctx: Context,
  lanes: LaneRow[],
  workers: LiveWorker[],
  stops: EmergencyStop[],
): Promise<Attention[]> {
  const [{ bad_file, backup, inbox }] = (await ctx.db.sql(READ_TROUBLES)) as [Troubles];
  // The disk is asked directly: when it is full, the database may be unable to note that it is.
  const disk = diskTrouble(ctx);
  const items: Attention[] = [];
  if (disk?.state === "full") items.push(item("disk_full", disk.cause, disk.next_step));
  if (workers.length === 0) {
    const next_step = "Start one with `tierhook worker`. Events wait until then.";
    items.push(item("no_worker", "No worker is running, so nothing is sent.", next_step));
  }
  for (const { scope, mode } of stops) {
    const what = `${mode === "all" ? "all events" : "data events"}${scope === "global" ? "" : ` of ${scope}`}`;
    items.push(
      item("emergency_stop", `An emergency stop holds back ${what}.`, "Lift it, then replay what it stopped."),
    );
  }
  if (bad_file) {
    const message = "The configuration file was refused, so the configuration before it is still in force.";
    items.push(
      item("config_file", message, "Mend the error that the configuration page shows, and reload with SIGHUP."),
    );
  }
  if (disk?.state === "low") items.push(item("disk_low", disk.cause, disk.next_step));
  if (backup) items.push(item("backup_failed", backup.cause, backup.next_step));
  if (inbox > 0) {
    const message = `The SQL inbox holds ${plural(inbox, "event")} that no worker can take in.`;
    items.push(item("inbox", message, "Mend or discard each. The Events page and `tierhook inbox list` say why."));
  }
  return [...items, ...(await ofRefusals(ctx)), ...(await ofWatches(ctx)), ...ofTargets(lanes, workers)];
}

const TOLD_TO_TRY_AGAIN = ["too_many_requests", "busy", "database_unavailable", "disk_full"];
const CAUSES_SHOWN = 3;

/** Events that never came in. A stranger's are left out, and so are those whose sender was told to try again. */
async function ofRefusals(ctx: Context): Promise<Attention[]> {
  const { sources } = await currentConfiguration(ctx);
  const senders = new Map<string, Refusal[]>();
  for (const refusal of await listRefusals(ctx, 1)) {
    const { token, source, code } = refusal;
    // What a source refuses because it is switched off is meant to be refused.
    if (TOLD_TO_TRY_AGAIN.includes(code) || !(token || sources.get(source ?? "")?.enabled)) continue;
    const sender = token ? `with the token ${token}` : `to the source ${source}`;
    senders.set(sender, [...(senders.get(sender) ?? []), refusal]);
  }
  const next_step = "Mend the sender, then clear the refusals on the Events page or with `tierhook refusals clear`.";
  return [...senders].map(([sender, refusals]) => {
    const count = totalOf(refusals);
    const refused = `${plural(count, "request")} ${sender} ${count === 1 ? "was" : "were"} refused.`;
    return item("refusals", `${refused} ${causes(refusals)}`, next_step);
  });
}

/** The latest first. Where there are several, each has its own count. */
function causes(refusals: Refusal[]): string {
  const each = [...new Set(refusals.map(({ detail }) => causeOf(detail)))].map((cause) =>
    refusals.filter(({ detail }) => causeOf(detail) === cause),
  );
  if (each.length === 1) return refusals[0]?.detail ?? "";
  const shown = each.slice(0, CAUSES_SHOWN).map((same) => `${formatCount(totalOf(same))} × ${same[0]?.detail}`);
  const more = each.length - shown.length;
  return [...shown, ...(more > 0 ? [`And ${plural(more, "other cause")}.`] : [])].join(" ");
}

const READ_MISSED = `
  select settings, case when started_at is not null then 'has started and not ended'
                        when failure_id is not null then 'failed on its last run'
                        when last_seen_at is not null then 'has gone quiet'
                        else 'has not been heard from' end as amiss
  from watches where missed_at is not null order by name`;

async function ofWatches(ctx: Context): Promise<Attention[]> {
  return (await ctx.db.sql<{ settings: WatchSettings; amiss: string }>(READ_MISSED)).map(({ settings, amiss }) => {
    const expected = `\`${settings.events.join("` or `")}\` ${scheduleInWords(settings)}`;
    return item("watch_missed", `${settings.name} ${amiss}.`, `It should send ${expected}. Check that it still runs.`);
  });
}

function ofTargets(lanes: LaneRow[], workers: LiveWorker[]): Attention[] {
  const items: Attention[] = [];
  for (const lane of lanes.filter(({ down }) => down)) {
    const { cause = "", next_step = "Send it a test." } = reasonOf(lane) ?? {};
    items.push(item("target_down", `is down. ${cause}`.trim(), next_step, lane));
  }
  // Whoever disabled a target knows that it does not work.
  for (const lane of lanes.filter(({ in_use }) => in_use)) {
    const missing = missingSecretsOf(workers, lane.target_key);
    if (missing.length === 0) continue;
    const needs = `needs ${missing.join(", ")}, which a worker cannot read.`;
    items.push(item("missing_secret", needs, "Provide it where the worker runs, and restart the worker.", lane));
  }
  for (const lane of lanes.filter(({ down }) => !down)) {
    const late = behind(lane);
    if (late)
      items.push(item("target_behind", `is ${formatDuration(lane.behind_seconds)} behind.`, late.next_step, lane));
  }
  for (const lane of lanes.filter(({ dead_letter }) => dead_letter > 0)) {
    items.push(
      item("dead_letters", `has ${plural(lane.dead_letter, "dead letter")}.`, "Replay or discard them.", lane),
    );
  }
  return items;
}
