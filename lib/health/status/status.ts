import type { Context } from "@/lib/base/context";
import { formatDuration, plural } from "@/lib/base/counts";
import { withIsoTimes } from "@/lib/base/db/sql";
import { VERSION } from "@/lib/base/version";
import type { EmergencyStop } from "@/lib/config/routing";
import { STATES } from "@/lib/events/delivery";
import { diskTrouble } from "@/lib/install/disk/watch";
import type { Trouble } from "@/lib/install/troubles";
import { readStops } from "@/lib/routing/load";
import { behind, healthOf, reasonOf } from "../lanes/health";
import { type LaneRow, readLaneRows } from "../lanes/rows";
import { healthSchema } from "../lanes/schemas";
import { countProblems } from "../problems/overview";
import { attentionToWatches } from "../watches/read";
import { attentionToRefusals } from "./refusals";
import type { Attention, LiveWorker, Status } from "./schemas";
import { liveWorkers, missingSecretsOf } from "./workers";

const KINDS = { full: "disk_full", low: "disk_low", failed: "backup_failed" } as const;

/** The disk is asked directly: when it is full, the database may be unable to note that it is. */
async function attentionToUpkeep(ctx: Context): Promise<Attention[]> {
  const backup = await ctx.db.sql<Trouble>("select * from troubles where subject = 'backup' and state <> 'recovered'");
  return [diskTrouble(ctx) ?? [], backup]
    .flat()
    .map(({ state, cause, next_step }) => ({ kind: KINDS[state], message: cause, next_step, target_id: null }));
}

interface Installation extends Pick<Status, "now" | "last_event_at" | "last_backup_at" | "mutes"> {
  bad_file: boolean;
}

export async function readStatus(ctx: Context): Promise<Status> {
  const { sql } = ctx.db;
  const [rows, workers, stops, refused, upkeep, missed, problems, [installation]] = await Promise.all([
    readLaneRows(ctx),
    liveWorkers(sql),
    readStops(sql),
    attentionToRefusals(ctx),
    attentionToUpkeep(ctx),
    attentionToWatches(ctx),
    countProblems(sql),
    withIsoTimes(sql)<Installation>(
      `select now(), (select received_at from events order by seq desc limit 1) as last_event_at,
              (select made_at from last_backup) as last_backup_at,
              (select count(*) from mutes where until > now()) as mutes,
              exists (select from managed_file where sealed_error is not null) as bad_file`,
    ),
  ]);
  const { bad_file, ...figures } = installation as Installation;
  const lanes = rows.filter(({ removed }) => !removed);
  const inState = (state: string): number => lanes.filter((lane) => lane.state === state).length;
  const byHealth = healthSchema.options.map((health) => [
    health,
    lanes.filter((lane) => healthOf(lane) === health).length,
  ]);
  const totals = STATES.map((state) => [state, rows.reduce((total, row) => total + row[state], 0)]);
  return {
    version: VERSION,
    ...figures,
    workers,
    totals: Object.fromEntries(totals),
    targets: {
      total: lanes.length,
      ...Object.fromEntries(byHealth),
      paused: inState("paused"),
      disabled: inState("disabled"),
    },
    backlog_oldest_seconds: rows.reduce((oldest, row) => Math.max(oldest, row.oldest_due_seconds), 0),
    emergency_stops: stops,
    problems,
    attention: [
      ...upkeep.filter(({ kind }) => kind === "disk_full"),
      ...ofInstallation(workers, stops, bad_file),
      ...upkeep.filter(({ kind }) => kind !== "disk_full"),
      ...refused,
      ...missed,
      ...ofTargets(rows, workers),
    ],
  };
}

function ofInstallation(workers: LiveWorker[], stops: EmergencyStop[], fileWasRefused: boolean): Attention[] {
  const items: Attention[] = [];
  const add = (kind: Attention["kind"], message: string, next_step: string): void =>
    void items.push({ kind, message, next_step, target_id: null });
  if (workers.length === 0) {
    add(
      "no_worker",
      "No worker is running, so nothing is sent.",
      "Start one with `tierhook worker`. Events wait until then.",
    );
  }
  for (const { scope, mode } of stops) {
    const what = `${mode === "all" ? "all events" : "data events"}${scope === "global" ? "" : ` of ${scope}`}`;
    add("emergency_stop", `An emergency stop holds back ${what}.`, "Lift it, then replay what it stopped.");
  }
  if (fileWasRefused) {
    add(
      "config_file",
      "The configuration file was refused, so the configuration before it is still in force.",
      "Mend the error that the configuration page shows, and reload with SIGHUP.",
    );
  }
  return items;
}

function ofTargets(rows: LaneRow[], workers: LiveWorker[]): Attention[] {
  const missing = missingSecretsOf(workers);
  const about = (row: LaneRow, kind: Attention["kind"], rest: string, next_step: string): Attention => ({
    kind,
    message: `${row.scope === "global" ? row.name : `${row.name} (${row.scope})`} ${rest}`,
    next_step,
    target_id: String(row.id),
  });
  // Whoever disabled a target knows that it does not work.
  const inUse = rows.filter(({ in_use }) => in_use);
  return [
    ...rows
      .filter(({ down }) => down)
      .map((row) => {
        const { cause = "", next_step = "Send it a test." } = reasonOf(row) ?? {};
        return about(row, "target_down", `is down. ${cause}`.trim(), next_step);
      }),
    ...inUse
      .filter(({ target_key }) => missing.has(target_key))
      .map((row) => {
        const rest = `needs ${missing.get(row.target_key)?.join(", ")}, which a worker cannot read.`;
        return about(row, "missing_secret", rest, "Provide it where the worker runs, and restart the worker.");
      }),
    ...inUse.flatMap((row) => {
      const late = !row.down && behind(row);
      return late
        ? [about(row, "target_behind", `is ${formatDuration(row.behind_seconds)} behind.`, late.next_step)]
        : [];
    }),
    ...rows
      .filter(({ dead_letter }) => dead_letter > 0)
      .map((row) => {
        const rest = `has ${plural(row.dead_letter, "dead letter")}.`;
        return about(row, "dead_letters", rest, "Replay or discard them.");
      }),
  ];
}
