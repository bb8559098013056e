"use client";

import { Plus, SearchX, Unplug, Webhook } from "lucide-react";
import dynamic from "next/dynamic";
import { useQueryState } from "nuqs";
import { type ReactNode, useState } from "react";
import { useApi, useStatus } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { SearchBox } from "@/components/lists/search-box";
import { useFirstRun } from "@/components/onboarding/use-first-run";
import { ProblemPanel } from "@/components/problems/panel";
import { TONES } from "@/components/ui/badge";
import { Button, ButtonLink } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { formatDuration } from "@/components/ui/format";
import { Figure, Figures } from "@/components/ui/layout";
import { EmptyState, Loaded, LoadingState } from "@/components/ui/states";
import { RelativeTime } from "@/components/ui/time";
import { formatCount, plural } from "@/lib/base/counts";
import type { Status } from "@/lib/health/status/schemas";
import { headline } from "./headline";
import { LaneTable } from "./lane-table";
import { Troubles } from "./troubles";
import { useSteadyOrder } from "./use-steady-order";

/** It brings the whole target form, which most visits to this page do not need. */
const FirstRun = dynamic(() => import("@/components/onboarding/first-run").then(({ FirstRun }) => FirstRun), {
  ssr: false,
});

/** The worst come first, so the page need not load every target to show what is wrong. */
const PAGE_SIZE = 50;
const MOST_SHOWN = 1000;

export function HealthPage(): ReactNode {
  const { data: status, error } = useStatus();
  const isEmpty = status?.targets.total === 0;
  const guide = useFirstRun();
  return (
    <div className={cn("flex flex-col gap-6", error && "grayscale")}>
      <Headline status={status} lost={Boolean(error)} />
      {status && <Troubles status={status} />}
      {guide.isShowing && <FirstRun onClose={guide.close} />}
      {status && !isEmpty && (
        <div className="max-md:order-last">
          <Totals status={status} />
        </div>
      )}
      {status && !isEmpty && <Targets />}
      {!status && !error && <LoadingState />}
      {isEmpty && !guide.isShowing && (
        <EmptyState icon={Webhook} title="No targets yet" action={<AddTarget />}>
          A target is a receiver that events are sent to. An admin adds them under Configuration.
        </EmptyState>
      )}
      <ProblemPanel />
    </div>
  );
}

function Targets(): ReactNode {
  const [q, setQ] = useQueryState("q", { defaultValue: "" });
  const [limit, setLimit] = useState(PAGE_SIZE);
  const lanes = useApi("GET /api/targets", {
    query: { order: "worst", q: q || undefined, limit },
    live: true,
    keepPrevious: true,
  });
  const { rows, pointerProps } = useSteadyOrder(lanes.data?.items ?? []);
  return (
    <section>
      <div className="mb-3 flex flex-wrap items-center gap-2">
        <h2 className="mr-auto text-base font-semibold max-md:w-full">Targets</h2>
        <SearchBox label="Search targets" value={q} onChange={setQ} />
        <AddTarget />
      </div>
      <Loaded resource={lanes}>
        {({ next_cursor }) => (
          <>
            <div {...pointerProps}>
              {rows.length > 0 ? <LaneTable lanes={rows} /> : <EmptyState icon={SearchX} title="No target matches" />}
            </div>
            {next_cursor && limit < MOST_SHOWN && (
              <Button size="sm" className="mt-3" onClick={() => setLimit(limit + PAGE_SIZE)}>
                Show more
              </Button>
            )}
          </>
        )}
      </Loaded>
    </section>
  );
}

function AddTarget(): ReactNode {
  if (!useCan("admin")) return null;
  return (
    <ButtonLink href="/config?add=1">
      <Plus />
      Add a target
    </ButtonLink>
  );
}

function Headline({ status, lost }: { status?: Status; lost: boolean }): ReactNode {
  const known = status ? headline(status) : { tone: "neutral" as const, sentence: "Checking…" };
  const { Icon, tint } = lost ? { ...TONES.neutral, Icon: Unplug } : TONES[known.tone];
  return (
    <div className="flex gap-3">
      <Icon className={cn(tint, "mt-0.5 size-6 shrink-0 bg-transparent")} />
      <div className="min-w-0">
        <h1 className="text-lg font-semibold md:text-xl">
          {lost ? "Health is unknown while the connection is lost." : known.sentence}
        </h1>
        <p className="mt-0.5 min-h-5 text-muted">
          {status && `${plural(status.workers.length, "worker")} running · `}
          {status && !status.last_event_at && "no event yet"}
          {status?.last_event_at && <RelativeTime lead="last event" time={status.last_event_at} />}
        </p>
      </div>
    </div>
  );
}

function Totals({ status: { targets, totals, backlog_oldest_seconds: oldest } }: { status: Status }): ReactNode {
  return (
    <Figures>
      <Figure name="Healthy targets" value={targets.healthy} note={`of ${formatCount(targets.total)}`} />
      <Figure
        name="Backlog"
        value={totals.pending + totals.retrying}
        href="/deliveries?state=pending,retrying"
        note={oldest >= 1 && `oldest ${formatDuration(oldest)}`}
      />
      <Figure name="Dead letters" value={totals.dead_letter} href="/dead-letters" />
      <Figure name="Delivered" value={totals.delivered} note="in the kept history" href="/deliveries?state=delivered" />
    </Figures>
  );
}
