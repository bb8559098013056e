import { Counter, Gauge, Registry } from "prom-client";
import type { Context } from "@/lib/base/context";
import { roomOf } from "@/lib/base/room";
import { VERSION } from "@/lib/base/version";
import { STATES } from "@/lib/events/delivery";
import { ingestCounters } from "@/lib/ingest/accept";
import { readStorage } from "@/lib/install/storage";
import { activeMutes } from "@/lib/queue/reminders";
import { currentConfiguration } from "@/lib/routing/current";
import { readStops } from "@/lib/routing/load";
import { type LaneRow, readLaneRows } from "../lanes/rows";
import { countProblems } from "../problems/overview";
import { readTallies } from "../sources";
import { liveWorkers } from "../status/workers";
import { enabledWatches } from "../watches/read";
import { addAttempts } from "./attempts";

export const METRICS_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

const LANE_GAUGES: Record<string, [help: string, read: (lane: LaneRow) => number]> = {
  oldest_due_seconds: ["How long the most overdue delivery has been due.", (lane) => lane.oldest_due_seconds],
  behind_seconds: ["How far behind an active target is, not counting a batch's wait.", (lane) => lane.behind_seconds],
  breaker_open: ["1 while the target's breaker is open.", (lane) => Number(lane.breaker_opened_at !== null)],
  target_down: ["1 while the target's health is down.", (lane) => Number(lane.down)],
  target_active: [
    "0 while the target is paused, switched off or removed.",
    (lane) => Number(lane.in_use && lane.state === "active"),
  ],
};

/** Read from the database at each scrape, so any web process answers for all workers. Only ingest is its own. */
export async function renderMetrics(ctx: Context): Promise<string> {
  const { sql } = ctx.db;
  const [rows, workers, stops, storage, problems, mutes] = await Promise.all([
    readLaneRows(ctx),
    liveWorkers(sql),
    readStops(sql),
    readStorage(ctx),
    countProblems(sql),
    activeMutes(sql),
  ]);
  const lanes = rows.filter(({ removed, dead_letter }) => !removed || dead_letter > 0);
  const registry = new Registry();
  const named = (name: string, help: string, labelNames: string[] = []) => ({
    name: `tierhook_${name}`,
    help,
    labelNames,
    registers: [registry],
  });

  new Gauge(named("build_info", "Always 1; the label has the version.", ["version"])).set({ version: VERSION }, 1);
  new Gauge(named("workers", "Workers that are alive.")).set(workers.length);
  new Gauge(named("emergency_stops", "Emergency stops in force.")).set(stops.length);

  const { backups, bytes } = storage;
  const figures: [string, string, number][] = [
    ["problems_open", "Problems that are open.", problems.open],
    ["problems_urgent", "Open problems that are urgent.", problems.urgent],
    ["problems_unacknowledged", "Open problems that nobody has acknowledged.", problems.unacknowledged],
    ["mutes", "Mutes that last now.", mutes.length],
    [
      "last_backup_timestamp_seconds",
      "When the last automatic backup was made, or 0.",
      Date.parse(backups.last?.at ?? "") / 1000 || 0,
    ],
    ["backup_failed", "1 while the backup has failed, was skipped or is overdue.", Number(backups.problem !== null)],
    ["data_bytes", "What the tables take on disk.", Object.values(bytes).reduce((sum, part) => sum + part, 0)],
    ["disk_low", "1 while the private cluster's disk is nearly full, or full.", Number(roomOf(ctx).isLow)],
    ["disk_full", "1 while events are refused for want of room.", Number(roomOf(ctx).takes !== "all")],
  ];
  for (const [name, help, value] of figures) new Gauge(named(name, help)).set(value);

  const { accepted, duplicates, refused } = ingestCounters(ctx);
  const events = new Counter(named("ingest_events_total", "Events that this process took in.", ["result"]));
  events.inc({ result: "accepted" }, accepted);
  events.inc({ result: "duplicate" }, duplicates);
  new Counter(named("ingest_refused_requests_total", "Requests with events that this process refused.")).inc(refused);

  const deliveries = new Gauge(named("deliveries", "Deliveries that are stored, by state.", ["target_key", "state"]));
  for (const lane of lanes)
    for (const state of STATES) deliveries.set({ target_key: lane.target_key, state }, lane[state]);
  for (const [name, [help, read]] of Object.entries(LANE_GAUGES)) {
    const gauge = new Gauge(named(name, help, ["target_key"]));
    for (const lane of lanes) gauge.set({ target_key: lane.target_key }, read(lane));
  }
  const missed = new Gauge(named("watch_missed", "1 while the watch's event is overdue.", ["watch"]));
  const seen = new Gauge(named("watch_last_seen_timestamp_seconds", "When its last event came, or 0.", ["watch"]));
  for (const { name: watch, state, last_seen_at } of await enabledWatches(ctx)) {
    missed.set({ watch }, Number(state === "missed"));
    seen.set({ watch }, Date.parse(last_seen_at ?? "") / 1000 || 0);
  }
  await addSources(ctx, registry);
  await addAttempts(sql, registry, lanes);
  return registry.metrics();
}

async function addSources(ctx: Context, registry: Registry): Promise<void> {
  const [{ sources }, tallies] = await Promise.all([currentConfiguration(ctx), readTallies(ctx)]);
  const named = (name: string, help: string, ...labels: string[]) => ({
    name: `tierhook_source_${name}`,
    help,
    labelNames: ["source", ...labels],
    registers: [registry],
  });
  const events = new Counter(named("events_total", "Events that came through a source.", "result"));
  const refused = new Counter(named("refused_requests_total", "Requests to a source that were refused."));
  const heard = new Gauge(named("last_heard_timestamp_seconds", "When a source last took a request, or 0."));
  for (const { id, name: source } of sources.values()) {
    const tally = tallies.get(id);
    events.inc({ source, result: "accepted" }, tally?.accepted ?? 0);
    events.inc({ source, result: "duplicate" }, tally?.duplicates ?? 0);
    refused.inc({ source }, tally?.refused ?? 0);
    heard.set({ source }, Date.parse(tally?.last_heard_at ?? "") / 1000 || 0);
  }
}
