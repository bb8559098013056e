import { parseAsStringLiteral, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { Bar, CartesianGrid, ComposedChart, Line, Tooltip, XAxis, YAxis } from "recharts";
import { useApi } from "@/components/api/use-api";
import { formatLatency } from "@/components/ui/format";
import { FigureText, Section } from "@/components/ui/layout";
import { Loaded } from "@/components/ui/states";
import { Segmented } from "@/components/ui/tabs";
import { formatCount } from "@/lib/base/counts";
import type { Range, Series } from "@/lib/health/lanes/schemas";

type Point = Series["points"][number];

const RANGES: Record<Range, string> = { "1h": "1 hour", "24h": "24 hours", "7d": "7 days" };
const rangeParser = parseAsStringLiteral(Object.keys(RANGES) as Range[]).withDefault("24h");

const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });
const AXIS = { axisLine: false, tickLine: false, tick: { fontSize: 11, fill: "var(--color-faint)" } };
const BAR = { isAnimationActive: false, radius: 1.5 };
const LINE = {
  isAnimationActive: false,
  strokeWidth: 1.5,
  dot: { r: 1, strokeWidth: 0 },
  activeDot: { r: 3, strokeWidth: 0 },
};

export function Charts({ laneId }: { laneId: string }): ReactNode {
  const [range, setRange] = useQueryState("range", rangeParser);
  const series = useApi("GET /api/targets/{id}/series", {
    params: { id: laneId },
    query: { range },
    live: true,
    keepPrevious: true,
  });
  return (
    <Section
      title="Traffic"
      actions={<Segmented<Range> label="Period" options={RANGES} value={range} onChange={setRange} />}
    >
      <Loaded resource={series}>
        {({ points, total }) => {
          const attempts = total.delivered + total.failed;
          const shared = { points, range };
          return (
            <div className="grid gap-3 md:grid-cols-3">
              <Chart
                {...shared}
                title="Delivered"
                figure={formatCount(total.delivered)}
                isEmpty={total.delivered === 0}
                describe={({ delivered }) => `${formatCount(delivered)} delivered`}
              >
                <Bar {...BAR} dataKey="delivered" fill="var(--color-good-mark)" fillOpacity={0.75} />
              </Chart>
              <Chart
                {...shared}
                title="Failed attempts"
                figure={formatCount(total.failed)}
                note={total.failed > 0 && `${Number(((100 * total.failed) / attempts).toPrecision(2))} % of all`}
                isEmpty={total.failed === 0}
                describe={({ failed }) => `${formatCount(failed)} failed`}
              >
                <Bar {...BAR} dataKey="failed" fill="var(--color-bad-mark)" />
              </Chart>
              <Chart
                {...shared}
                title="Latency, p95"
                figure={latency(total.p95_ms)}
                note={total.p50_ms !== null && `median ${latency(total.p50_ms)}, dashed`}
                isEmpty={total.p95_ms === null}
                formatTick={formatLatency}
                describe={({ p95_ms, p50_ms }) => `p95 ${latency(p95_ms)}, median ${latency(p50_ms)}`}
              >
                <Line
                  {...LINE}
                  dataKey="p50_ms"
                  stroke="var(--color-control)"
                  fill="var(--color-control)"
                  strokeDasharray="3 3"
                />
                <Line {...LINE} dataKey="p95_ms" stroke="var(--color-ink)" fill="var(--color-ink)" />
              </Chart>
            </div>
          );
        }}
      </Loaded>
    </Section>
  );
}

function latency(milliseconds: number | null): string {
  return milliseconds === null ? "–" : formatLatency(milliseconds);
}

interface ChartProps {
  title: string;
  figure: string;
  note?: string | false;
  points: Point[];
  range: Range;
  isEmpty: boolean;
  formatTick?(value: number): string;
  describe(point: Point): string;
  children: ReactNode;
}

function Chart({ title, figure, note, points, range, isEmpty, formatTick, describe, children }: ChartProps): ReactNode {
  const when = (at: string, format: Intl.DateTimeFormatOptions) => new Date(at).toLocaleString(undefined, format);
  const tickFormat: Intl.DateTimeFormatOptions =
    range === "7d" ? { day: "numeric", month: "short" } : { timeStyle: "short" };
  return (
    <figure className="card min-w-0 px-4 pt-3 pb-2">
      <figcaption>
        <FigureText name={title} note={note}>
          {figure}
        </FigureText>
      </figcaption>
      {isEmpty ? (
        <p className="mt-2 flex items-center pb-2 text-faint md:h-36 md:justify-center">None in this period</p>
      ) : (
        <ComposedChart
          responsive
          aria-label={title}
          data={points}
          barCategoryGap="15%"
          margin={{ top: 8 }}
          className="mt-2 h-36 w-full [&_*:not(:focus-visible)]:outline-none"
        >
          <CartesianGrid vertical={false} stroke="var(--color-line)" />
          <XAxis {...AXIS} dataKey="at" height={22} minTickGap={44} tickFormatter={(at) => when(at, tickFormat)} />
          <YAxis
            {...AXIS}
            width="auto"
            tickCount={3}
            allowDecimals={false}
            tickFormatter={formatTick ?? COMPACT.format}
          />
          <Tooltip
            isAnimationActive={false}
            cursor={{ stroke: "var(--color-line-strong)" }}
            content={({ payload }) => {
              const point: Point | undefined = payload[0]?.payload;
              return (
                point && (
                  <p className="rounded-md bg-ink px-2 py-1 text-xs text-inverse">
                    {when(point.at, { weekday: "short", hour: "numeric", minute: "2-digit" })}: {describe(point)}
                  </p>
                )
              );
            }}
          />
          {children}
        </ComposedChart>
      )}
    </figure>
  );
}
