import { Counter, type Metric, type Registry } from "prom-client";
import type { Sql } from "@/lib/base/db/sql";
import { LATENCY_BOUNDS_MS } from "@/lib/queue/report";
import type { LaneRow } from "../lanes/rows";

interface Totals {
  lane_id: number;
  delivered: number;
  failed: number;
  latency_sum_ms: number;
  latency_counts: number[];
}

const DURATION = "tierhook_attempt_duration_seconds";

/** The outcome and the latency of every attempt since each lane was made. */
export async function addAttempts(sql: Sql, registry: Registry, lanes: LaneRow[]): Promise<void> {
  const rows = await sql<Totals>(
    `select lane_id, delivered, failed, latency_sum_ms, latency_counts::float8[]
     from lane_stats where lane_id = any($1::int[]) and span_seconds = 0`,
    [lanes.map(({ id }) => id)],
  );
  const totals = new Map(rows.map((row) => [row.lane_id, row]));
  const attempts = new Counter({
    name: "tierhook_attempts_total",
    help: "Attempts to deliver, probes included, by outcome.",
    labelNames: ["target_key", "outcome"],
    registers: [registry],
  });
  for (const { id, target_key } of lanes) {
    for (const outcome of ["delivered", "failed"] as const)
      attempts.inc({ target_key, outcome }, totals.get(id)?.[outcome] ?? 0);
  }

  // prom-client's Histogram takes observations one by one, and these are counted already.
  const values = lanes.flatMap(({ id, target_key }) => samples(target_key, totals.get(id)));
  const histogram = { name: DURATION, help: "How long an attempt took.", type: "histogram", values };
  registry.registerMetric({ name: DURATION, get: () => histogram } as unknown as Metric);
}

function samples(target_key: string, totals: Totals | undefined): object[] {
  let count = 0;
  const buckets = [...LATENCY_BOUNDS_MS.map((ms) => ms / 1000), "+Inf"].map((le, index) => {
    count += totals?.latency_counts[index] ?? 0;
    return { metricName: `${DURATION}_bucket`, labels: { target_key, le }, value: count };
  });
  return [
    ...buckets,
    { metricName: `${DURATION}_sum`, labels: { target_key }, value: (totals?.latency_sum_ms ?? 0) / 1000 },
    { metricName: `${DURATION}_count`, labels: { target_key }, value: count },
  ];
}
