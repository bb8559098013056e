import type { ReactNode } from "react";
import { useCan } from "@/components/api/user";
import { LaneActions } from "@/components/lanes/lane-actions";
import { LaneState, TlsWarning } from "@/components/lanes/lane-state";
import { Link } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { formatDuration, formatLatency } from "@/components/ui/format";
import { Row, RowLink, Table, Td } from "@/components/ui/table";
import { RelativeTime } from "@/components/ui/time";
import { formatCount } from "@/lib/base/counts";
import type { LaneView } from "@/lib/health/lanes/schemas";

const FIGURE = "whitespace-nowrap text-right tabular-nums md:w-0";

export function LaneTable({ lanes }: { lanes: LaneView[] }): ReactNode {
  return (
    <Table label="Targets">
      {lanes.map((lane) => (
        <LaneRow key={lane.id} lane={lane} />
      ))}
    </Table>
  );
}

function LaneRow({ lane }: { lane: LaneView }): ReactNode {
  const canAct = useCan("operator");
  const { backlog, last_day } = lane;
  const waiting = backlog.pending + backlog.retrying;
  const place = [lane.origin?.replace(/^https?:\/\//, ""), lane.scope !== "global" && lane.scope_label]
    .filter(Boolean)
    .join(" · ");
  return (
    <Row className="max-md:gap-y-2">
      <Td head="Target" className="max-md:flex-1 md:w-40 xl:w-52 md:min-w-40">
        <div className="flex flex-wrap items-center gap-x-2">
          <RowLink href={`/targets/${lane.id}`}>{lane.name}</RowLink>
          <TlsWarning lane={lane} />
        </div>
        <p title={place} className="line-clamp-1 text-xs/5 break-all text-faint">
          {place}
        </p>
        <div className="mt-1 max-md:hidden min-[1360px]:hidden">
          <DayBars day={last_day} />
        </div>
      </Td>
      <Td head="State" wide className="max-md:order-1 md:min-w-44">
        <Condition lane={lane} />
      </Td>
      <Td head="Last 24 hours" column="md:w-0 md:max-[1360px]:hidden">
        <DayBars day={last_day} />
      </Td>
      <Td label="p95" column={cn(FIGURE, "md:max-lg:hidden")} className="text-muted max-md:order-2">
        {last_day.p95_ms === null ? "–" : formatLatency(last_day.p95_ms)}
      </Td>
      <Td label="Backlog" column={FIGURE} className="max-md:order-2">
        <Count href={`/deliveries?target=${lane.id}&state=pending,retrying`} count={waiting} />
        {backlog.oldest_due_seconds >= 1 && (
          <span className="text-xs/5 text-faint max-md:ml-1.5 md:block">
            oldest {formatDuration(backlog.oldest_due_seconds)}
          </span>
        )}
      </Td>
      <Td label="Dead letters" column={FIGURE} className="text-bad max-md:order-2">
        <Count href={`/dead-letters?target=${lane.id}`} count={backlog.dead_letter} />
      </Td>
      {canAct && (
        <Td wide column="md:w-0" className="max-md:order-2 md:pl-0 md:last:pr-2">
          <div className="flex gap-1.5 md:justify-end md:gap-0.5 md:max-xl:w-28 md:max-xl:flex-wrap">
            <LaneActions lane={lane} inRow />
          </div>
        </Td>
      )}
    </Row>
  );
}

function Count({ href, count }: { href: string; count: number }): ReactNode {
  if (count === 0) return <span className="text-faint">0</span>;
  return (
    <Link href={href} className="-m-1 p-1 font-medium hover:underline">
      {formatCount(count)}
    </Link>
  );
}

/** The state, since when, why, and when the next probe goes. */
function Condition({ lane }: { lane: LaneView }): ReactNode {
  const { reason, hold, next_probe_at, backlog } = lane;
  const since = lane.state === "paused" ? lane.paused_at : lane.state === "active" && lane.fires && reason?.since;
  const probe = hold?.kind === "breaker" && next_probe_at && (hold.until ?? next_probe_at);
  const why = reason?.cause ?? (lane.state === "active" && hold?.message);
  return (
    <>
      <p className="pl-4 *:first:-ml-4">
        <LaneState lane={lane} />{" "}
        <span className="text-faint">
          {since && <RelativeTime lead="for" time={since} wording="elapsed" />}
          {probe && <RelativeTime lead=" · next probe" time={probe} wording="due" />}
        </span>
      </p>
      {why && <p className="pl-4 text-xs/5 text-muted">{why}</p>}
      {!why && backlog.last_delivered_at && (
        <p className="pl-4 text-xs/5 text-faint">
          Last delivered <RelativeTime time={backlog.last_delivered_at} />
        </p>
      )}
    </>
  );
}

/** In pixels. One failure among thousands must still show. */
const TALLEST = 22;
const LEAST = 2;

/** Attempts per hour over the last day, failures on top. No chart library: there is one in each row. */
function DayBars({ day: { from, delivered, failed } }: { day: LaneView["last_day"] }): ReactNode {
  const hours = delivered.map((good, hour) => ({
    good,
    bad: failed[hour] ?? 0,
    at: Date.parse(from) + hour * 3_600_000,
  }));
  const busiest = Math.max(1, ...hours.map(({ good, bad }) => good + bad));
  const barOf = (count: number) => ({ height: Math.max(LEAST, Math.round((count / busiest) * TALLEST)) });
  const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);
  return (
    <div role="img" aria-label={`Last 24 hours: ${describe(sum(delivered), sum(failed))}`} className="flex h-6">
      {hours.map(({ good, bad, at }) => (
        <div
          key={at}
          title={`${new Date(at).toLocaleTimeString(undefined, { timeStyle: "short" })}: ${describe(good, bad)}`}
          className="flex flex-col justify-end pr-0.5 *:w-1 *:rounded-[1px]"
        >
          {bad > 0 && <div style={barOf(bad)} className="bg-bad-mark" />}
          {(good > 0 || bad === 0) && <div style={barOf(good)} className={good ? "bg-good-mark/70" : "bg-line"} />}
        </div>
      ))}
    </div>
  );
}

function describe(delivered: number, failed: number): string {
  return `${formatCount(delivered)} delivered, ${formatCount(failed)} failed`;
}
