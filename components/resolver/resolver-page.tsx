"use client";

import { Layers, Table2, Webhook } from "lucide-react";
import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { useApi } from "@/components/api/use-api";
import { type ChosenScope, ScopeHeader, ScopeLayout, Warnings } from "@/components/config/scope-layout";
import { CONFIG_REFRESH_MS, configHref } from "@/components/config/scopes";
import { ButtonLink } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/layout";
import { EmptyState, Loaded } from "@/components/ui/states";
import { plural } from "@/lib/base/counts";
import type { ScopeExplanation } from "@/lib/config/views";
import { AllPairs, EventTypeSelect } from "./all-pairs";
import { LevelsTable } from "./levels-table";

export function ResolverPage(): ReactNode {
  const [[scope], [event]] = [useQueryState("scope"), useQueryState("event")];
  const showsOne = scope !== null || event !== null;
  const byLevel = <ScopeLayout>{(chosen) => <Resolution {...chosen} />}</ScopeLayout>;
  const other = showsOne ? (
    <ButtonLink href="/resolver">
      <Table2 /> All pairs
    </ButtonLink>
  ) : (
    <ButtonLink href="/resolver?scope=global">
      <Layers /> Level by level
    </ButtonLink>
  );
  return (
    <>
      <PageHeader
        title="Resolver"
        description="Who hears about a pair, and which level decided that."
        actions={other}
      />
      {showsOne ? byLevel : <AllPairs withoutPairs={byLevel} />}
    </>
  );
}

function Resolution({ summary, tree }: ChosenScope): ReactNode {
  const { scope } = summary;
  const [event, setEvent] = useQueryState("event", { defaultValue: "", clearOnDefault: false });
  const resource = useApi("GET /api/webhooks/explain", {
    query: { scope, event: event || undefined },
    live: CONFIG_REFRESH_MS,
    keepPrevious: true,
  });
  const configure = (
    <ButtonLink size="sm" href={configHref(scope)}>
      <Layers /> Open in configuration
    </ButtonLink>
  );
  return (
    <>
      <ScopeHeader summary={summary} tree={tree} actions={configure} />
      <Loaded resource={resource}>
        {(explanation) => (
          <>
            <Warnings explanation={explanation} />
            {explanation.targets.length === 0 ? (
              <EmptyState icon={Webhook} title="Nobody hears about this">
                No level has a target for it.
              </EmptyState>
            ) : (
              <div>
                <div className="mb-3 flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
                  <p role="status" className="min-w-0 font-medium wrap-anywhere">
                    {verdictOf(explanation)}
                  </p>
                  <EventTypeSelect value={event} options={[["", "Try an event type…"]]} onValueChange={setEvent} />
                </div>
                <LevelsTable explanation={explanation} />
              </div>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}

function verdictOf({ targets, event, holds }: ScopeExplanation): string {
  const all = plural(targets.length, "target");
  const sure = (event?.targets ?? targets.filter(({ dropped }) => !dropped)).length - holds.length;
  const others = [...new Set(holds.map(({ state }) => state))].map((state) => {
    const count = holds.filter((hold) => hold.state === state).length;
    return ` ${count} ${count === 1 ? "is" : "are"} ${state}.`;
  });
  const doubts = holds.length > 0 ? ` for certain.${others.join("")}` : ".";
  if (event) return `${event.type} goes to ${sure || "none"} of ${all}${doubts}`;
  return `${sure || "None"} of ${all} ${sure > 1 ? "fire" : "fires"} here${doubts}`;
}
