"use client";

import { ChevronRight, ChevronsLeft, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Kbd } from "@/components/ui/code";
import { EmptyState, Loaded, Notice } from "@/components/ui/states";
import { RelativeTime } from "@/components/ui/time";
import type { Searched } from "@/lib/history/events/search";
import { urlOf } from "@/server/api/client/calls";
import { type ItemOf, type ListName, preparePage } from "@/server/api/client/pages";
import type { Filters, FilterValues } from "./filters";
import { type Search, useSearch } from "./use-search";

interface Props<Name extends ListName> {
  route: Name;
  filters: Filters;
  /** Filters that the page sets, whatever the URL says. */
  fixed?: FilterValues;
  /** What shows when there is nothing at all. */
  empty: ReactNode;
  children(items: ItemOf<Name>[]): ReactNode;
}

/** One page of a REST list, kept fresh. A change of filter or page starts its children anew. */
export function PagedList<Name extends ListName>({ route, filters, fixed, empty, children }: Props<Name>): ReactNode {
  const { values, cursor } = filters;
  // The values are text from the address bar, for the server to judge. `filters.ts` checks their names.
  const request = { ...preparePage(route), query: { ...values, ...fixed, cursor: cursor || null } };
  const [page, search] = useSearch(request);
  const nothing =
    cursor || Object.keys(values).length > 0 ? (
      <EmptyState
        icon={SearchX}
        title="Nothing matches"
        action={<Button onClick={filters.clear}>Clear the filters</Button>}
      />
    ) : (
      empty
    );

  return (
    <Loaded resource={page}>
      {({ items, next_cursor, searched }) =>
        items.length === 0 && !searched ? (
          nothing
        ) : (
          <div key={urlOf(request)} className="group">
            {searched && <SearchProgress searched={searched} search={search} />}
            {items.length > 0 && children(items)}
            <div className="mt-3 flex min-h-7 items-center gap-2">
              <p className="flex items-center gap-1 text-xs text-faint max-md:hidden">
                <Kbd>j</Kbd>
                <Kbd>k</Kbd> move <Kbd className="ml-2">Enter</Kbd> open <Kbd className="ml-2">/</Kbd> search
                <span className="hidden items-center gap-1 group-has-[[aria-keyshortcuts=x]]:flex">
                  <Kbd className="ml-2">x</Kbd> select <Kbd className="ml-2">r</Kbd> replay
                </span>
              </p>
              <span className="flex-1" />
              {cursor && (
                <Button size="sm" onClick={() => filters.turnTo(null)}>
                  <ChevronsLeft />
                  Newest
                </Button>
              )}
              {next_cursor && !searched && (
                <Button size="sm" onClick={() => filters.turnTo(next_cursor)}>
                  Older
                  <ChevronRight />
                </Button>
              )}
            </div>
          </div>
        )
      }
    </Loaded>
  );
}

/** How far a search has read. It stands in for "Nothing matches" until that is known. */
function SearchProgress({ searched, search }: { searched: Searched; search: Search }): ReactNode {
  const { going, error, setGoing } = search;
  const action = (
    <Button size="sm" onClick={() => setGoing(!going)}>
      {going ? "Stop" : "Search on"}
    </Button>
  );
  return (
    <Notice tone={error ? "bad" : "neutral"} className="mb-3 tabular-nums" action={action}>
      {error?.message} {going ? "Searching…" : "Stopped."} {Math.floor(100 * searched.share)} % read, back to{" "}
      <RelativeTime time={searched.back_to} />. Older events may match too.
    </Notice>
  );
}
