"use client";

import { Plus, SearchX, Webhook } from "lucide-react";
import { useQueryState } from "nuqs";
import { type ReactNode, useState } from "react";
import { useApi, useStatus } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { SearchBox } from "@/components/lists/search-box";
import { useSteadyOrder } from "@/components/lists/use-steady-order";
import { FirstRun } from "@/components/onboarding/first-run";
import { useFirstRun } from "@/components/onboarding/use-first-run";
import { ProblemPanel } from "@/components/problems/panel";
import { Button, ButtonLink } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { EmptyState, Loaded, LoadingState } from "@/components/ui/states";
import { LaneTable } from "./lane-table";
import { Headline, Totals } from "./summary";
import { Troubles } from "./troubles";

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
  const { rows, holdProps } = useSteadyOrder(lanes.data?.items ?? []);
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
            <div {...holdProps}>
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
