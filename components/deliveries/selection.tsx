"use client";

import { RotateCw, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { FilterValues } from "@/components/lists/filters";
import { Button, IconButton } from "@/components/ui/button";
import { formatCount } from "@/lib/counts";
import type { Delivery } from "@/lib/deliveries/schemas";
import { type Bulk, BulkDialog, useMatched } from "./bulk";
import { isReplayable } from "./wording";

export interface Selection {
  /** The rows to show: while any is selected, those that were there when the first was. */
  rows: Delivery[];
  /** The ids of the rows that can be selected. */
  selectable: string[];
  ids: string[];
  /** Whether it reaches past the page, to all that the filter matches. */
  everything: boolean;
  select(ids: string[], everything?: boolean): void;
}

export function useSelection(fresh: Delivery[]): Selection {
  const [held, setHeld] = useState<Pick<Selection, "rows" | "ids" | "everything"> | null>(null);
  const { rows, ids, everything } = held ?? { rows: fresh, ids: [], everything: false };
  return {
    rows,
    selectable: rows.filter(isReplayable).map(({ id }) => id),
    ids,
    everything,
    select: (chosen, all = false) => setHeld(chosen.length > 0 ? { rows, ids: chosen, everything: all } : null),
  };
}

/** What can be done with the selected rows. It floats, so that no row moves when it appears. */
export function SelectionBar({ selection, filter }: { selection: Selection; filter: FilterValues }): ReactNode {
  const { rows, ids, selectable, everything, select } = selection;
  const [asking, setAsking] = useState<Bulk["kind"] | null>(null);
  const states = filter.state?.split(",") ?? ["dead_letter", "discarded"];
  const replayable = {
    ...filter,
    state: states.filter((state) => state === "dead_letter" || state === "discarded").join(),
  };
  const { matched } = useMatched("replay", { filter: replayable });
  const canDiscard = rows.some(({ id, state }) => state === "dead_letter" && ids.includes(id));

  return (
    <section
      aria-label="Selection"
      className="fixed inset-x-3 bottom-4 z-35 mx-auto flex w-fit flex-wrap items-center justify-center gap-1.5 rounded-xl border border-line-strong bg-raised p-2 shadow-overlay lg:left-57"
    >
      <p role="status" className="px-2 font-medium tabular-nums">
        {everything ? `All ${matched === undefined ? "" : formatCount(matched)}` : formatCount(ids.length)} selected
      </p>
      {ids.length < selectable.length && (
        <Button variant="ghost" size="sm" onClick={() => select(selectable)}>
          Select the page
        </Button>
      )}
      {!everything && matched !== undefined && matched > selectable.length && (
        <Button variant="ghost" size="sm" onClick={() => select(selectable, true)}>
          Select all {formatCount(matched)}
        </Button>
      )}
      <div className="flex gap-1.5">
        {canDiscard && (
          <Button size="sm" onClick={() => setAsking("discard")}>
            Discard
          </Button>
        )}
        <Button variant="primary" size="sm" aria-keyshortcuts="r" onClick={() => setAsking("replay")}>
          <RotateCw />
          Replay
        </Button>
        <IconButton label="Clear the selection" onClick={() => select([])}>
          <X />
        </IconButton>
      </div>
      {asking && (
        <BulkDialog
          kind={asking}
          choice={
            everything ? { filter: asking === "replay" ? replayable : { ...filter, state: "dead_letter" } } : { ids }
          }
          what={everything ? "all that match" : "the selection"}
          onStarted={() => select([])}
          onClose={() => setAsking(null)}
        />
      )}
    </section>
  );
}
