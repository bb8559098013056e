"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import { useCan } from "@/components/api/user";
import { LaneActions } from "@/components/lanes/lane-actions";
import { LaneState, TlsWarning } from "@/components/lanes/lane-state";
import { cn } from "@/components/ui/cn";
import { formatDuration, formatLatency } from "@/components/ui/format";
import { Row, RowLink, Table, Td, Th } from "@/components/ui/table";
import { RelativeTime } from "@/components/ui/time";
import { formatCount } from "@/lib/base/counts";
import type { LaneView } from "@/lib/health/lanes/schemas";
import { DayBars } from "./day-bars";

const FIGURE = "whitespace-nowrap text-right tabular-nums md:w-0";
const NONE = <span className="text-faint">0</span>;

export function LaneTable({ lanes }: { lanes: LaneView[] }): ReactNode {
  const canAct = useCan("operator");
  const head = (
    <>
      <Th>Target</Th>
      <Th>State</Th>
      <Th className="max-[1360px]:hidden">Last 24 hours</Th>
      <Th className="text-right max-lg:hidden">p95</Th>
      <Th className="text-right">Backlog</Th>
      <Th className="text-right">Dead letters</Th>
      {canAct && (
        <Th className="w-0">
          <span className="sr-only">Actions</span>
        </Th>
      )}
    </>
  );
  return (
    <Table label="Targets" head={head}>
      {lanes.map((lane) => (
        <LaneRow key={lane.id} lane={lane} canAct={canAct} />
      ))}
    </Table>
  );
}

function LaneRow({ lane, canAct }: { lane: LaneView; canAct: boolean }): ReactNode {
  const { backlog, last_day } = lane;
  const waiting = backlog.pending + backlog.retrying;
  const place = [lane.origin?.replace(/^https?:\/\//, ""), lane.scope !== "global" && lane.scope_label]
    .filter(Boolean)
    .join(" · ");
  return (
    <Row className="max-md:gap-y-2">
      <Td className="max-md:flex-1 md:w-40 xl:w-52 md:min-w-40">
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
      <Td wide className="max-md:order-1 md:min-w-44">
        <Condition lane={lane} />
      </Td>
      <Td className="md:w-0 md:max-[1360px]:hidden">
        <DayBars day={last_day} />
      </Td>
      <Td label="p95" className={cn(FIGURE, "text-muted max-md:order-2 md:max-lg:hidden")}>
        {last_day.p95_ms === null ? "–" : formatLatency(last_day.p95_ms)}
      </Td>
      <Td label="Backlog" className={cn(FIGURE, "max-md:order-2")}>
        {waiting === 0 ? NONE : <Count href={`/deliveries?target=${lane.id}&state=pending,retrying`} count={waiting} />}
        {backlog.oldest_due_seconds >= 1 && (
          <span className="text-xs/5 text-faint max-md:ml-1.5 md:block">
            oldest {formatDuration(backlog.oldest_due_seconds)}
          </span>
        )}
      </Td>
      <Td label="Dead letters" className={cn(FIGURE, "text-bad max-md:order-2")}>
        {backlog.dead_letter === 0 ? (
          NONE
        ) : (
          <Count href={`/dead-letters?target=${lane.id}`} count={backlog.dead_letter} />
        )}
      </Td>
      {canAct && (
        <Td wide className="max-md:order-2 md:pl-0 md:last:pr-2">
          <div className="flex gap-1.5 md:justify-end md:gap-0.5 md:max-xl:w-28 md:max-xl:flex-wrap">
            <LaneActions lane={lane} inRow />
          </div>
        </Td>
      )}
    </Row>
  );
}

function Count({ href, count }: { href: string; count: number }): ReactNode {
  return (
    <Link prefetch={false} href={href} className="-m-1 p-1 font-medium hover:underline">
      {formatCount(count)}
    </Link>
  );
}

/** The state, since when, why, and when the next probe goes. */
function Condition({ lane }: { lane: LaneView }): ReactNode {
  const { reason, hold, next_probe_at, backlog } = lane;
  const since = lane.state === "paused" ? lane.paused_at : lane.state === "active" && lane.fires && reason?.since;
  const why = reason?.cause ?? (lane.state === "active" && hold?.message);
  return (
    <>
      <p className="pl-4 *:first:-ml-4">
        <LaneState lane={lane} />{" "}
        <span className="text-faint">
          {since && (
            <>
              for <RelativeTime time={since} wording="elapsed" />
            </>
          )}
          {hold?.kind === "breaker" && next_probe_at && (
            <>
              {" · next probe "}
              <RelativeTime time={hold.until ?? next_probe_at} wording="due" />
            </>
          )}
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
