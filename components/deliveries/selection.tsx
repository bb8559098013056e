"use client";

import { RotateCw, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { FilterValues } from "@/components/lists/filters";
import { Button, IconButton } from "@/components/ui/button";
import { formatCount } from "@/lib/base/counts";
import type { DeliveryItem } from "@/lib/history/deliveries/schemas";
import { BulkDialog, useCount } from "./bulk";
import { isReplayable } from "./wording";

export interface Selection {
  /** The rows to show: while any is selected, those that were there when the first was. */
  rows: DeliveryItem[];
  /** The ids of the rows that can be selected. */
  selectable: string[];
  ids: string[];
  /** Whether it reaches past the page, to all that the filter matches but the rows that are unticked. */
  everything: boolean;
  select(ids: string[], everything?: boolean): void;
}

export function useSelection(fresh: DeliveryItem[]): Selection {
  const [held, setHeld] = useState<Pick<Selection, "rows" | "ids" | "everything"> | null>(null);
  const { rows, ids, everything } = held ?? { rows: fresh, ids: [], everything: false };
  return {
    rows,
    selectable: rows.filter(isReplayable).map(({ id }) => id),
    ids,
    everything,
    select: (chosen, all = everything) =>
      setHeld(chosen.length > 0 || all ? { rows, ids: chosen, everything: all } : null),
  };
}

/** What can be done with the selected rows. It floats, so that no row moves when it appears. */
export function SelectionBar({ selection, filter }: { selection: Selection; filter: FilterValues }): ReactNode {
  const { rows, ids, selectable, everything, select } = selection;
  const [asking, setAsking] = useState<"replay" | "discard" | null>(null);
  const states = filter.state?.split(",") ?? ["dead_letter", "discarded"];
  const replayable = {
    ...filter,
    state: states.filter((state) => state === "dead_letter" || state === "discarded").join(),
  };
  // A discard counts all dead letters, and at once. A replay's count sets apart those that it could not send.
  const counted = useCount(replayable.state === "dead_letter" ? "discard" : "replay", { filter: replayable });
  const matched =
    counted.matched === undefined
      ? undefined
      : (counted.left_out ?? []).reduce((sum, { count }) => sum + count, counted.matched);
  const except = selectable.filter((id) => !ids.includes(id));
  const canDiscard = rows.some(({ id, state }) => state === "dead_letter" && (everything || ids.includes(id)));
  const all =
    matched === undefined
      ? "All"
      : `${except.length > 0 ? "" : "All "}${formatCount(Math.max(0, matched - except.length))}`;

  return (
    <section
      aria-label="Selection"
      className="fixed inset-x-3 bottom-4 z-35 mx-auto flex w-fit flex-wrap items-center justify-center gap-1.5 rounded-xl border border-line-strong bg-raised p-2 shadow-overlay lg:left-57"
    >
      <p role="status" className="px-2 font-medium tabular-nums">
        {everything ? all : formatCount(ids.length)} selected
      </p>
      {ids.length < selectable.length && (
        <Button variant="ghost" size="sm" onClick={() => select(selectable, false)}>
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
        <IconButton label="Clear the selection" onClick={() => select([], false)}>
          <X />
        </IconButton>
      </div>
      {asking && (
        <BulkDialog
          kind={asking}
          choice={
            everything
              ? { filter: asking === "replay" ? replayable : { ...filter, state: "dead_letter" }, except }
              : { ids }
          }
          what={everything && except.length === 0 ? "all that match" : "the selection"}
          onStarted={() => select([], false)}
          onClose={() => setAsking(null)}
        />
      )}
    </section>
  );
}
