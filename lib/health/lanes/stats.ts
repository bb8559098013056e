import type { Sql } from "@/lib/base/db/sql";
import { LATENCY_BOUNDS_MS } from "@/lib/queue/report";
import type { Range, Series } from "./schemas";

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

const READ_STEPS = `
  select lane_id, index, sum(delivered)::bigint as delivered, sum(failed)::bigint as failed,
         sum(latency_sum_ms)::bigint as latency_sum_ms, ${LATENCY}
  from lane_stats, floor(date_part('epoch', bucket - :from::timestamptz) / :step) as index
  where lane_id = any(:lanes::int[]) and span_seconds = :span and bucket >= :from group by lane_id, rollup (index)`;

interface StepRow {
  lane_id: number;
  /** Null on a lane's row of totals. */
  index: number | null;
  delivered: number;
  failed: number;
  latency_sum_ms: number;
  latency: number[];
  slowest: number;
}

/** Gives the series of any of the lanes. Its last step holds `now`. */
export async function readAllSeries(
  sql: Sql,
  lanes: number[],
  range: Range,
  now: string,
): Promise<(id: number) => Series> {
  const { span, step, points } = RANGES[range];
  const first = Math.floor(Date.parse(now) / 1000 / step) - points + 1;
  const times = Array.from({ length: points }, (_, index) => new Date((first + index) * step * 1000).toISOString());
  const rows = await sql<StepRow>(READ_STEPS, { lanes, span, step, from: times[0] });
  const byStep = new Map(rows.map((row) => [`${row.lane_id} ${row.index}`, row]));
  return (id) => ({
    step_seconds: step,
    points: times.map((at, index) => ({ at, ...figures(byStep.get(`${id} ${index}`)) })),
    total: figures(byStep.get(`${id} null`)),
  });
}

export async function readSeries(sql: Sql, id: number, range: Range, now: string): Promise<Series> {
  return (await readAllSeries(sql, [id], range, now))(id);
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

function tenths(value: number): number {
  return Math.round(value * 10) / 10;
}
