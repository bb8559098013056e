"use client";

import { BellOff, CircleCheck, X } from "lucide-react";
import type { ReactNode } from "react";
import { useFilters } from "@/components/lists/filters";
import { PagedList } from "@/components/lists/paged-list";
import { Button } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/layout";
import { EmptyState } from "@/components/ui/states";
import { Segmented } from "@/components/ui/tabs";
import { MuteDialog } from "./mute-dialog";
import { ProblemPanel } from "./panel";
import { ProblemRow } from "./row";

const STATES = { open: "Open", closed: "Closed" };

export function ProblemsPage(): ReactNode {
  const filters = useFilters(["state", "sender"]);
  const { state = "open", sender } = filters.values;
  const mute = (
    <Button needs="operator" icon={BellOff} dialog={<MuteDialog />}>
      Mute…
    </Button>
  );
  const empty = (
    <EmptyState icon={CircleCheck} title="No problem is open">
      An event of the level problem or urgent opens one, and its good news closes it.
    </EmptyState>
  );
  return (
    <>
      <PageHeader title="Problems" description="What is broken now, and what was." actions={mute} />
      <div className="mb-3 flex flex-wrap items-center gap-2">
        <Segmented
          label="State"
          options={STATES}
          value={state}
          onChange={(chosen) => filters.set({ state: chosen === "open" ? null : chosen, sender: null })}
        />
        {sender && (
          <Button aria-label={`From ${sender}: show all`} onClick={() => filters.set({ sender: null })}>
            <span className="max-w-48 truncate">From {sender}</span> <X />
          </Button>
        )}
      </div>
      <PagedList route="GET /api/problems" filters={filters} fixed={{ state }} empty={empty}>
        {(problems) => (
          <ul aria-label="Problems" className="card divide-y">
            {problems.map((problem) => (
              <ProblemRow key={problem.id} problem={problem} isStop />
            ))}
          </ul>
        )}
      </PagedList>
      <ProblemPanel />
    </>
  );
}
