import { ChevronRight, ChevronsLeft, SearchX } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import useSWR from "swr";
import { send } from "@/components/api/client";
import { type Resource, useRead } from "@/components/api/use-api";
import { Button } from "@/components/ui/button";
import { Kbd } from "@/components/ui/code";
import { EmptyState, Loaded, Notice } from "@/components/ui/states";
import { RelativeTime } from "@/components/ui/time";
import type { Searched, SearchPage } from "@/lib/history/events/search";
import { type Prepared, urlOf } from "@/server/api/client/calls";
import { type ItemOf, type ListName, preparePage } from "@/server/api/client/pages";
import type { Filters, FilterValues } from "./filters";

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
  // The values are text from the address bar, for the server to judge.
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
                <Button icon={ChevronsLeft} size="sm" onClick={() => filters.goToPage(null)}>
                  Newest
                </Button>
              )}
              {next_cursor && !searched && (
                <Button size="sm" onClick={() => filters.goToPage(next_cursor)}>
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

const PAGE = 50;

interface Search {
  going: boolean;
  /** Why it ended early. */
  error?: Error;
  setGoing(going: boolean): void;
}

interface Progress<Item> {
  key: string;
  page?: SearchPage<Item>;
  stopped?: boolean;
  error?: Error;
}

/** A page of a list, kept fresh. If the server's search pauses, this has it go on until the page is full. */
function useSearch<Item>(request: Prepared<SearchPage<Item>>): [Resource<SearchPage<Item>>, Search] {
  const url = urlOf(request);
  const [longAt, setLongAt] = useState<string>();
  // A long search is not repeated every few seconds, only after a write: `refreshAll` gives `round` a new value.
  const first = useRead(request, { live: longAt !== url });
  const { data: round } = useSWR("round", () => Date.now(), { revalidateOnFocus: false, revalidateOnReconnect: false });
  if (first.data?.searched && longAt !== url) setLongAt(url);

  const key = `${url} ${round} ${first.text}`;
  const [stored, store] = useState<Progress<Item>>({ key });
  const progress: Progress<Item> = stored.key === key ? stored : { key };
  const page = progress.page ?? first.data;
  const going = Boolean(page?.searched) && !progress.stopped;

  const readOn = useEffectEvent(async (): Promise<Progress<Item>> => {
    const { items = [], next_cursor: cursor } = page ?? {};
    try {
      const limit = Math.max(1, PAGE - items.length);
      const { data } = await send({ ...request, query: { ...request.query, cursor, limit } });
      return { key, page: { ...data, items: [...items, ...data.items] } };
    } catch (error) {
      return { key, page, stopped: true, error: error as Error };
    }
  });
  const step = going && `${key} ${page?.next_cursor}`;
  useEffect(() => {
    let wanted = Boolean(step);
    if (wanted) readOn().then((next) => wanted && store(next));
    return () => {
      wanted = false;
    };
  }, [step]);

  const setGoing = (goOn: boolean): void => store({ key, page, stopped: !goOn });
  return [
    { ...first, data: page },
    { going, error: progress.error, setGoing },
  ];
}
