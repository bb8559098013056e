// Everything is read from the database at each scrape, so any web process answers for all workers. Only ingest is its own.
import { type Metric, Registry } from "prom-client";
import type { Context } from "@/lib/base/context";
import { roomOf } from "@/lib/base/room";
import { VERSION } from "@/lib/base/version";
import { liveWorkers } from "@/lib/config-edit/lacks";
import { STATES } from "@/lib/events/delivery";
import { ingestCounters } from "@/lib/ingest/accept";
import { readStorage } from "@/lib/install/storage";
import { activeMutes } from "@/lib/queue/reminders";
import { LATENCY_BOUNDS_MS } from "@/lib/queue/report";
import { currentConfiguration, readStops } from "@/lib/routing/current";
import { type LaneRow, readLaneRows } from "./lanes/rows";
import { countProblems } from "./problems/overview";
import { readSourceTallies } from "./sources";
import { readWatchRows } from "./watches/read";

export const METRICS_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

type Sample = { value: number; labels?: object; metricName?: string };
/** Its name without `tierhook_`, its help, and its one value or its samples. */
type Family = [name: string, help: string, samples: number | Sample[]];

const sample = (labels: object, value: number | boolean = 0): Sample => ({ labels, value: Number(value) });
const timestamp = (time?: string | null): number => Date.parse(time ?? "") / 1000 || 0;

const DURATION = "attempt_duration_seconds";

export async function renderMetrics(ctx: Context): Promise<string> {
  const registry = new Registry();
  for (const [name, help, samples] of (await Promise.all([ofInstallation(ctx), ofSenders(ctx), ofLanes(ctx)])).flat()) {
    const plainType = name.endsWith("_total") ? "counter" : "gauge";
    const values = typeof samples === "number" ? [{ value: samples }] : samples;
    const metric = { name: `tierhook_${name}`, help, type: name === DURATION ? "histogram" : plainType, values };
    // prom-client's own metrics take observations one by one, and these are counted already.
    registry.registerMetric({ name: metric.name, get: () => metric } as unknown as Metric);
  }
  return registry.metrics();
}

async function ofInstallation(ctx: Context): Promise<Family[]> {
  const { sql } = ctx.db;
  const [{ backups, bytes }, problems, room] = [await readStorage(ctx), await countProblems(sql), roomOf(ctx)];
  return [
    ["build_info", "Always 1; the label has the version.", [sample({ version: VERSION }, 1)]],
    ["workers", "Workers that are alive.", (await liveWorkers(sql)).length],
    ["emergency_stops", "Emergency stops in force.", (await readStops(sql)).length],
    ["problems_open", "Problems that are open.", problems.open],
    ["problems_urgent", "Open problems that are urgent.", problems.urgent],
    ["problems_unacknowledged", "Open problems that nobody has acknowledged.", problems.unacknowledged],
    ["mutes", "Mutes that last now.", (await activeMutes(sql)).length],
    ["last_backup_timestamp_seconds", "When the last automatic backup was made, or 0.", timestamp(backups.last?.at)],
    ["backup_failed", "1 while the backup has failed, was skipped or is overdue.", Number(backups.problem !== null)],
    ["data_bytes", "What the tables take on disk.", Object.values(bytes).reduce((sum, part) => sum + part, 0)],
    ["disk_low", "1 while the private cluster's disk is nearly full, or full.", Number(room.isLow)],
    ["disk_full", "1 while events are refused for want of room.", Number(room.takes !== "all")],
  ];
}

async function ofSenders(ctx: Context): Promise<Family[]> {
  const [tallies, ingest] = [await readSourceTallies(ctx), ingestCounters(ctx)];
  const watches = (await readWatchRows(ctx)).filter(({ settings }) => settings.enabled !== false);
  const sources = [...(await currentConfiguration(ctx)).sources.values()];
  const byResult = (labels: object, counts?: { accepted: number; duplicates: number }): Sample[] => [
    sample({ ...labels, result: "accepted" }, counts?.accepted),
    sample({ ...labels, result: "duplicate" }, counts?.duplicates),
  ];
  const events = sources.flatMap(({ id, name }) => byResult({ source: name }, tallies.get(id)));
  const refused = sources.map(({ id, name }) => sample({ source: name }, tallies.get(id)?.refused));
  const heard = sources.map(({ id, name }) => sample({ source: name }, timestamp(tallies.get(id)?.last_heard_at)));
  const missed = watches.map(({ name, state }) => sample({ watch: name }, state === "missed"));
  const seen = watches.map(({ name, last_seen_at }) => sample({ watch: name }, timestamp(last_seen_at)));
  return [
    ["ingest_events_total", "Events that this process took in.", byResult({}, ingest)],
    ["ingest_refused_requests_total", "Requests with events that this process refused.", ingest.refused],
    ["source_events_total", "Events that came through a source.", events],
    ["source_refused_requests_total", "Requests to a source that were refused.", refused],
    ["source_last_heard_timestamp_seconds", "When a source last took a request, or 0.", heard],
    ["watch_missed", "1 while the watch's event is overdue.", missed],
    ["watch_last_seen_timestamp_seconds", "When its last event came, or 0.", seen],
  ];
}

/** Of every attempt since each lane was made. */
const READ_TOTALS = `
  select lane_id, delivered, failed, latency_sum_ms, latency_counts::float8[] from lane_stats where span_seconds = 0`;
type Totals = Record<"lane_id" | "delivered" | "failed" | "latency_sum_ms", number> & { latency_counts: number[] };

async function ofLanes(ctx: Context): Promise<Family[]> {
  const lanes = (await readLaneRows(ctx)).filter(({ removed, dead_letter }) => !removed || dead_letter > 0);
  const totals = new Map((await ctx.db.sql<Totals>(READ_TOTALS)).map((row) => [row.lane_id, row]));
  const each = (read: (lane: LaneRow) => number | boolean): Sample[] =>
    lanes.map((lane) => sample({ target_key: lane.target_key }, read(lane)));
  const deliveries = lanes.flatMap((lane) =>
    STATES.map((state) => sample({ target_key: lane.target_key, state }, lane[state])),
  );
  const attempts = lanes.flatMap(({ id, target_key }) =>
    (["delivered", "failed"] as const).map((outcome) => sample({ target_key, outcome }, totals.get(id)?.[outcome])),
  );
  const behind = each((lane) => lane.behind_seconds);
  const active = each((lane) => lane.in_use && lane.state === "active");
  return [
    ["deliveries", "Deliveries that are stored, by state.", deliveries],
    ["oldest_due_seconds", "How long the most overdue delivery has been due.", each((lane) => lane.oldest_due_seconds)],
    ["behind_seconds", "How far behind an active target is, not counting a batch's wait.", behind],
    ["breaker_open", "1 while the target's breaker is open.", each((lane) => lane.breaker_opened_at !== null)],
    ["target_down", "1 while the target's health is down.", each((lane) => lane.down)],
    ["target_active", "0 while the target is paused, switched off or removed.", active],
    ["attempts_total", "Attempts to deliver, probes included, by outcome.", attempts],
    [DURATION, "How long an attempt took.", lanes.flatMap((lane) => histogramOf(lane, totals.get(lane.id)))],
  ];
}

function histogramOf({ target_key }: LaneRow, totals: Totals | undefined): Sample[] {
  let count = 0;
  const buckets = [...LATENCY_BOUNDS_MS.map((ms) => ms / 1000), "+Inf"].map((le, index) => {
    count += totals?.latency_counts[index] ?? 0;
    return { metricName: `tierhook_${DURATION}_bucket`, labels: { target_key, le }, value: count };
  });
  return [
    ...buckets,
    { metricName: `tierhook_${DURATION}_sum`, labels: { target_key }, value: (totals?.latency_sum_ms ?? 0) / 1000 },
    { metricName: `tierhook_${DURATION}_count`, labels: { target_key }, value: count },
  ];
}
