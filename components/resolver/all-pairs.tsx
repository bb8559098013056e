"use client";

import { SearchX } from "lucide-react";
import { parseAsInteger, parseAsString, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { useEventTypes } from "@/components/api/common-reads";
import { useApi } from "@/components/api/use-api";
import { CONFIG_REFRESH_MS } from "@/components/config/use-level";
import { SearchBox } from "@/components/lists/search-box";
import { Button } from "@/components/ui/button";
import { Select } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { EmptyState, Loaded } from "@/components/ui/states";
import { formatCount, plural } from "@/lib/base/counts";
import type { Coverage } from "@/lib/health/coverage";
import { CoverageTable } from "./coverage-table";

const PAGE = 50;
const PARAMETERS = {
  q: parseAsString.withDefault(""),
  type: parseAsString.withDefault("deletion.blocked"),
  from: parseAsInteger.withDefault(0),
};

/** Every pair against every target. `withoutPairs` takes its place until there is a pair. */
export function AllPairs({ withoutPairs }: { withoutPairs: ReactNode }): ReactNode {
  const [{ q, type, from }, set] = useQueryStates(PARAMETERS);
  const types = [...new Set([...useEventTypes(), type])];
  const resource = useApi("GET /api/webhooks/coverage", {
    query: { event: type, q: q || undefined, limit: PAGE, cursor: from > 0 ? String(from) : undefined },
    live: CONFIG_REFRESH_MS,
    keepPrevious: true,
  });
  const turnTo = (start: number) => set({ from: Math.max(start, 0) }, { scroll: true });
  return (
    <Loaded resource={resource}>
      {(coverage) => {
        const { items, matched, told, next_cursor } = coverage;
        if (told.no + told.perhaps + told.yes === 0) return withoutPairs;
        return (
          <div className="space-y-3">
            <Verdict told={told} />
            <div className="flex flex-wrap justify-between gap-2">
              <SearchBox label="Search pairs" value={q} onChange={(text) => set({ q: text, from: 0 })} />
              <Select
                aria-label="Event type"
                className="w-60 max-md:w-full"
                value={type}
                onChange={({ target }) => set({ type: target.value })}
              >
                {types.map((each) => (
                  <option key={each}>{each}</option>
                ))}
              </Select>
            </div>
            {items.length > 0 ? (
              <CoverageTable coverage={coverage} />
            ) : (
              <EmptyState icon={SearchX} title="No pair matches" />
            )}
            {(from > 0 || next_cursor) && (
              <div className="flex items-center justify-end gap-2">
                <span className="mr-auto text-muted">
                  {items.length > 0 &&
                    `${formatCount(from + 1)} to ${formatCount(from + items.length)} of ${formatCount(matched)}`}
                </span>
                <Button disabled={from <= 0} onClick={() => turnTo(Math.min(from, matched) - PAGE)}>
                  Previous
                </Button>
                <Button disabled={!next_cursor} onClick={() => turnTo(from + PAGE)}>
                  Next
                </Button>
              </div>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}

function Verdict({ told: { no, perhaps, yes } }: Pick<Coverage, "told">): ReactNode {
  if (no + perhaps === 0)
    return (
      <p role="status">
        Someone would be told of a blocked deletion in {yes > 1 ? `all ${plural(yes, "pair")}` : "the one pair"}.
      </p>
    );
  const sentences = [
    no > 0 &&
      `Nobody would be told of a blocked deletion in ${formatCount(no)} of ${plural(no + perhaps + yes, "pair")}.`,
    perhaps > 0 &&
      `In ${plural(perhaps, "pair")}, a blocked deletion would go only to targets that are down, paused, muted, delayed or have a condition.`,
  ];
  return <Notice tone={no > 0 ? "bad" : "warn"}>{sentences.filter(Boolean).join(" ")}</Notice>;
}
