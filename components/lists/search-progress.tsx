import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/time";
import type { Searched } from "@/lib/history/events/search";
import type { Search } from "./use-search";

/** How far a search has read. It stands in for "Nothing matches" until that is known. */
export function SearchProgress({ searched, search }: { searched: Searched; search: Search }): ReactNode {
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
