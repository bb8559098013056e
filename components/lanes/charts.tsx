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
              <Chart {...shared} name="Delivered" value={total.delivered} isEmpty={total.delivered === 0}>
                <Bar {...BAR} dataKey="delivered" fill="var(--color-good-mark)" fillOpacity={0.75} />
              </Chart>
              <Chart
                {...shared}
                name="Failed attempts"
                value={total.failed}
                note={total.failed > 0 && `${Number(((100 * total.failed) / attempts).toPrecision(2))} % of all`}
                isEmpty={total.failed === 0}
              >
                <Bar {...BAR} dataKey="failed" fill="var(--color-bad-mark)" />
              </Chart>
              <Chart
                {...shared}
                name="Latency, p95"
                value={latency(total.p95_ms)}
                note={total.p50_ms !== null && `median ${latency(total.p50_ms)}, dashed`}
                isEmpty={total.p95_ms === null}
                format={formatLatency}
              >
                <Line
                  {...LINE}
                  name="median"
                  dataKey="p50_ms"
                  stroke="var(--color-control)"
                  fill="var(--color-control)"
                  strokeDasharray="3 3"
                />
                <Line {...LINE} name="p95" dataKey="p95_ms" stroke="var(--color-ink)" fill="var(--color-ink)" />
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
  name: string;
  value: number | string;
  note?: string | false;
  points: Series["points"];
  range: Range;
  isEmpty: boolean;
  format?(value: number): string;
  children: ReactNode;
}

function Chart({ name, value, note, points, range, isEmpty, format, children }: ChartProps): ReactNode {
  const when = (at: string, parts: Intl.DateTimeFormatOptions) => new Date(at).toLocaleString(undefined, parts);
  const tickFormat: Intl.DateTimeFormatOptions =
    range === "7d" ? { day: "numeric", month: "short" } : { timeStyle: "short" };
  return (
    <figure className="card min-w-0 px-4 pt-3 pb-2">
      <figcaption>
        <FigureText name={name} value={value} note={note} />
      </figcaption>
      {isEmpty ? (
        <p className="mt-2 flex items-center pb-2 text-faint md:h-36 md:justify-center">None in this period</p>
      ) : (
        <ComposedChart
          responsive
          aria-label={name}
          data={points}
          barCategoryGap="15%"
          margin={{ top: 8 }}
          className="mt-2 h-36 w-full [&_*:not(:focus-visible)]:outline-none"
        >
          <CartesianGrid vertical={false} stroke="var(--color-line)" />
          <XAxis {...AXIS} dataKey="at" height={22} minTickGap={44} tickFormatter={(at) => when(at, tickFormat)} />
          <YAxis {...AXIS} width="auto" tickCount={3} allowDecimals={false} tickFormatter={format ?? COMPACT.format} />
          <Tooltip
            isAnimationActive={false}
            cursor={{ stroke: "var(--color-line-strong)" }}
            wrapperClassName="rounded-md border-0! bg-ink! px-2! py-1! text-xs text-inverse"
            itemStyle={{ color: "inherit", padding: 0 }}
            labelFormatter={(at) => when(String(at), { weekday: "short", hour: "numeric", minute: "2-digit" })}
            formatter={(figure) => (format ?? formatCount)(Number(figure))}
          />
          {children}
        </ComposedChart>
      )}
    </figure>
  );
}
