"use client";

import { ChevronLeft, SearchX } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { useApi } from "@/components/api/use-api";
import { DeliveryPanel } from "@/components/deliveries/delivery-panel";
import { DeliveryTable } from "@/components/deliveries/delivery-table";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { formatDuration } from "@/components/ui/format";
import { Figure, Figures, PageHeader, Section } from "@/components/ui/layout";
import { EmptyState, Loaded, LoadedList } from "@/components/ui/states";
import { RelativeTime } from "@/components/ui/time";
import { formatCount } from "@/lib/base/counts";
import type { LaneDetail, LaneView } from "@/lib/health/lanes/schemas";
import { CatchUpOffer } from "./catch-up";
import { Charts } from "./charts";
import { LaneActions } from "./lane-actions";
import { LaneScopes, Signing } from "./lane-config";
import { LaneNotices, LaneState, TlsWarning } from "./lane-state";

export function LanePage({ id }: { id: string }): ReactNode {
  const resource = useApi("GET /api/targets/{id}", { params: { id }, live: true });
  return (
    <>
      <Link href="/" className="mb-2 -ml-1 inline-flex items-center gap-0.5 rounded text-faint hover:text-ink">
        <ChevronLeft className="size-3.5" />
        Health
      </Link>
      {resource.error?.code === "not_found" ? (
        <EmptyState icon={SearchX} title="There is no such target" />
      ) : (
        <Loaded resource={resource}>{(lane) => <Details lane={lane} />}</Loaded>
      )}
      <DeliveryPanel />
    </>
  );
}

function Details({ lane }: { lane: LaneDetail }): ReactNode {
  const description = (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-1">
      <span className="text-ink">
        <LaneState lane={lane} />
      </span>
      {lane.origin && <span className="min-w-0">{lane.origin}</span>}
      <span className="min-w-0">{lane.scope === "global" ? "Global target" : `Target of ${lane.scope_label}`}</span>
      <TlsWarning lane={lane} />
      {lane.managed && <Badge>Managed by the configuration file</Badge>}
    </div>
  );
  return (
    <>
      <PageHeader title={lane.name} description={description} actions={<LaneActions lane={lane} />} />
      <div className="space-y-8">
        <div className="space-y-3">
          <LaneNotices lane={lane} />
          <CatchUpOffer lane={lane} />
          <Counts lane={lane} />
        </div>
        <Charts laneId={lane.id} />
        <RecentDeliveries target={lane.id} />
        {!lane.removed && <LaneScopes lane={lane} />}
        {!lane.removed && <Signing lane={lane} />}
      </div>
    </>
  );
}

function Counts({ lane: { id, backlog } }: { lane: LaneView }): ReactNode {
  const { oldest_due_seconds: oldest, last_delivered_at: last } = backlog;
  const lastDelivered = last && (
    <>
      last <RelativeTime time={last} />
    </>
  );
  return (
    <Figures>
      <Figure
        name="Waiting"
        href={`/deliveries?target=${id}&state=pending`}
        note={backlog.pending > 0 && oldest >= 1 && `${formatDuration(oldest)} behind`}
      >
        {formatCount(backlog.pending)}
      </Figure>
      <Figure name="Retrying" href={`/deliveries?target=${id}&state=retrying`}>
        {formatCount(backlog.retrying)}
      </Figure>
      <Figure name="Dead letters" href={`/dead-letters?target=${id}`}>
        {formatCount(backlog.dead_letter)}
      </Figure>
      <Figure name="Delivered" href={`/deliveries?target=${id}&state=delivered`} note={lastDelivered}>
        {formatCount(backlog.delivered)}
      </Figure>
    </Figures>
  );
}

function RecentDeliveries({ target }: { target: string }): ReactNode {
  const recent = useApi("GET /api/deliveries", { query: { target, limit: 10 }, live: true });
  const none = <p className="card px-4 py-3 text-muted">None yet. The first event that it wants will show here.</p>;
  const seeAll = (
    <ButtonLink size="sm" href={`/deliveries?target=${target}`}>
      See all
    </ButtonLink>
  );
  return (
    <Section title="Recent deliveries" actions={seeAll}>
      <LoadedList resource={recent} empty={none}>
        {(items) => <DeliveryTable deliveries={items} filter={{ target }} without="target" />}
      </LoadedList>
    </Section>
  );
}
