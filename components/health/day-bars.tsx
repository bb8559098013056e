import type { ReactNode } from "react";
import { formatCount } from "@/lib/base/counts";
import type { LaneView } from "@/lib/health/lanes/schemas";

const HEIGHT = 24;
const STEP = 6;
const WIDTH = 4;
/** One failure among thousands must still show. */
const LEAST = 2;

/** Attempts per hour over the last day, failures on top. Plain SVG: there is one in each row. */
export function DayBars({ day: { from, delivered, failed } }: { day: LaneView["last_day"] }): ReactNode {
  const hours = delivered.map((good, hour) => ({
    good,
    bad: failed[hour] ?? 0,
    at: Date.parse(from) + hour * 3_600_000,
    x: hour * STEP,
  }));
  const busiest = Math.max(1, ...hours.map(({ good, bad }) => good + bad));
  const heightOf = (count: number) =>
    count === 0 ? 0 : Math.max(LEAST, Math.round((count / busiest) * (HEIGHT - LEAST)));
  const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);
  return (
    <svg
      role="img"
      aria-label={`Last 24 hours: ${describe(sum(delivered), sum(failed))}`}
      width={hours.length * STEP}
      height={HEIGHT}
    >
      {hours.map(({ good, bad, at, x }) => (
        <g key={at}>
          <title>{`${new Date(at).toLocaleTimeString(undefined, { timeStyle: "short" })}: ${describe(good, bad)}`}</title>
          <rect x={x} width={STEP} height={HEIGHT} fill="transparent" />
          <rect
            x={x}
            y={HEIGHT - (heightOf(good) || LEAST)}
            width={WIDTH}
            height={heightOf(good) || LEAST}
            rx={1}
            className={good ? "fill-good-mark/70" : "fill-line"}
          />
          {bad > 0 && (
            <rect
              x={x}
              y={HEIGHT - heightOf(good) - heightOf(bad)}
              width={WIDTH}
              height={heightOf(bad)}
              rx={1}
              className="fill-bad-mark"
            />
          )}
        </g>
      ))}
    </svg>
  );
}

function describe(delivered: number, failed: number): string {
  return `${formatCount(delivered)} delivered, ${formatCount(failed)} failed`;
}
