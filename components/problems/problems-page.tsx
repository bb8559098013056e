"use client";

import { BellOff, CircleCheck, X } from "lucide-react";
import { parseAsString, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { useCan } from "@/components/api/user";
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
  const paging = useFilters([]);
  const [{ state, sender }, set] = useQueryStates({
    state: parseAsString.withDefault("open"),
    sender: parseAsString,
    cursor: parseAsString,
  });
  const view = { state, sender: sender || undefined };
  const mute = useCan("operator") && (
    <Button dialog={<MuteDialog />}>
      <BellOff /> Mute…
    </Button>
  );
  const empty = (
    <EmptyState icon={CircleCheck} title={`No problem ${sender ? `from ${sender} ` : ""}is ${state}`}>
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
          onChange={(chosen) => set({ state: chosen, sender: null, cursor: null })}
        />
        {sender && (
          <Button aria-label={`From ${sender}: show all`} onClick={() => set({ sender: null, cursor: null })}>
            <span className="max-w-48 truncate">From {sender}</span> <X />
          </Button>
        )}
      </div>
      <PagedList route="GET /api/problems" filters={paging} fixed={view} empty={empty}>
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
