import type { Sql } from "@/lib/base/db/sql";
import { LATENCY_BOUNDS_MS } from "@/lib/queue/report";
import type { LaneView, Range, Series } from "./schemas";

/** Of `lane_stats`: the latency counts, added up bucket by bucket, and the slowest attempt. */
const LATENCY = `array[${[...LATENCY_BOUNDS_MS, Infinity]
  .map((_, index) => `coalesce(sum(latency_counts[${index + 1}]::float8), 0)`)
  .join()}] as latency, max(latency_max_ms) as slowest`;

const RANGES: Record<Range, { span: number; step: number; points: number }> = {
  "1h": { span: 60, step: 60, points: 60 },
  "24h": { span: 3600, step: 3600, points: 24 },
  "7d": { span: 3600, step: 4 * 3600, points: 42 },
};

/** Estimates a percentile from the buckets, taking the attempts of one bucket as evenly spread up to the slowest. */
export function percentile(counts: number[], fraction: number, slowest = 0): number | null {
  let rank = counts.reduce((total, count) => total + count, 0) * fraction;
  for (const [index, count] of counts.entries()) {
    const from = LATENCY_BOUNDS_MS[index - 1] ?? 0;
    const bound = LATENCY_BOUNDS_MS[index];
    const to = slowest > from ? Math.min(slowest, bound ?? slowest) : (bound ?? from);
    if (count > 0 && rank <= count) return tenths(from + ((to - from) * rank) / count);
    rank -= count;
  }
  return null;
}

/** Gives the last 24 hours of any of the lanes. */
export async function readLastDay(
  sql: Sql,
  laneIds: number[],
  now: Date,
): Promise<(id: number) => LaneView["last_day"]> {
  const from = firstStep(now, "24h");
  const rows = await sql<
    Record<"hours" | "delivered" | "failed" | "latency", number[]> & { id: number; slowest: number }
  >(
    `select lane_id as id, json_agg(date_part('epoch', bucket - $2) / 3600) as hours,
            json_agg(delivered) as delivered, json_agg(failed) as failed, ${LATENCY}
     from lane_stats where lane_id = any($1::int[]) and span_seconds = 3600 and bucket >= $2 group by lane_id`,
    [laneIds, from],
  );
  const byLane = new Map(rows.map((row) => [row.id, row]));
  return (id) => {
    const { hours = [], delivered = [], failed = [], latency = [], slowest } = byLane.get(id) ?? {};
    const hourly = (counts: number[]): number[] =>
      Array.from({ length: 24 }, (_, hour) => counts[hours.indexOf(hour)] ?? 0);
    return {
      from: from.toISOString(),
      delivered: hourly(delivered),
      failed: hourly(failed),
      p95_ms: percentile(latency, 0.95, slowest),
    };
  };
}

interface StepRow {
  /** Null on the row of totals. */
  index: number | null;
  delivered: number;
  failed: number;
  latency_sum_ms: number;
  latency: number[];
  slowest: number;
}

export async function readSeries(sql: Sql, laneId: number, range: Range, now: Date): Promise<Series> {
  const { span, step, points } = RANGES[range];
  const from = firstStep(now, range);
  const rows = await sql<StepRow>(
    `select index, sum(delivered)::bigint as delivered, sum(failed)::bigint as failed,
            sum(latency_sum_ms)::bigint as latency_sum_ms, ${LATENCY}
     from lane_stats, floor(date_part('epoch', bucket - $3) / $4) as index
     where lane_id = $1 and span_seconds = $2 and bucket >= $3 group by rollup (index)`,
    [laneId, span, from, step],
  );
  const figuresAt = (index: number | null): Series["total"] => figures(rows.find((row) => row.index === index));
  return {
    step_seconds: step,
    points: Array.from({ length: points }, (_, index) => ({
      at: new Date(from.getTime() + index * step * 1000).toISOString(),
      ...figuresAt(index),
    })),
    total: figuresAt(null),
  };
}

function figures(row: StepRow | undefined): Series["total"] {
  const latency = row?.latency ?? [];
  const timed = latency.reduce((total, count) => total + count, 0);
  return {
    delivered: row?.delivered ?? 0,
    failed: row?.failed ?? 0,
    mean_ms: row && timed > 0 ? tenths(row.latency_sum_ms / timed) : null,
    p50_ms: percentile(latency, 0.5, row?.slowest),
    p95_ms: percentile(latency, 0.95, row?.slowest),
  };
}

/** Where a range begins, so that its last step holds `now`. */
function firstStep(now: Date, range: Range): Date {
  const { step, points } = RANGES[range];
  return new Date((Math.floor(now.getTime() / 1000 / step) - points + 1) * step * 1000);
}

function tenths(value: number): number {
  return Math.round(value * 10) / 10;
}
