"use client";

import { AlarmClock } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useApi } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { Button } from "@/components/ui/button";
import { scheduleInWords } from "@/lib/events/schedule";
import type { WatchView } from "@/lib/health/watches/read";
import { uidOf } from "@/server/api/client/blocks";
import { NobodyTold } from "./nobody-told";
import { type WatchDraft, WatchForm } from "./watch-form";
import { WatchMenu, WatchState } from "./watch-parts";

/** The watches on one source or pair, or the offer of one. */
export function QuietWatches({ watches, draft }: { watches: WatchView[]; draft: WatchDraft }): ReactNode {
  const [isAdding, setAdding] = useState(false);
  const isAdmin = useCan("admin");
  return (
    <div className="space-y-2.5 empty:hidden">
      {watches.map((watch) => (
        <div key={watch.id} className="card flex min-h-11 items-center gap-3 py-1.5 pr-2 pl-3">
          <AlarmClock className="size-4 shrink-0 text-faint" />
          <p className="min-w-0 flex-1 wrap-anywhere">
            Expects {watch.events.join(" or ")} {scheduleInWords(watch)}
          </p>
          <WatchState watch={watch} />
          <WatchMenu watch={watch} />
        </div>
      ))}
      {watches.length > 0 && <NobodyTold />}
      {watches.length === 0 && isAdmin && (
        <Button onClick={() => setAdding(true)}>
          <AlarmClock /> Tell me if this goes quiet
        </Button>
      )}
      {isAdding && <WatchForm draft={draft} onClose={() => setAdding(false)} />}
    </div>
  );
}

export function PairWatches({ scope, title }: { scope: string; title: string }): ReactNode {
  const watches = useApi("GET /api/watches", { query: { limit: 1000 }, live: true }).data?.items;
  // A sync that only ever starts or fails is as bad as none. A pair of another producer has no such events.
  const synced = useApi("GET /api/events", { query: { pair: uidOf(scope), event: "sync.completed", limit: 1 } }).data;
  if (!watches) return null;
  const draft = { name: title.slice(-100), events: [synced?.items.length ? "sync.completed" : "*"], scope };
  return <QuietWatches watches={watches.filter((watch) => watch.scope === scope)} draft={draft} />;
}
