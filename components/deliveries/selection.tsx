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
  /** Whether it reaches past the page, to all in the state `reach` that the filter matches, but the unticked rows. */
  everything: boolean;
  /** What was discarded was discarded on purpose, so only a list of nothing else selects all of that. */
  reach: "dead_letter" | "discarded";
  select(ids: string[], everything?: boolean): void;
}

export function useSelection(fresh: DeliveryItem[], filter: FilterValues): Selection {
  const [frozen, freeze] = useState<Pick<Selection, "rows" | "ids" | "everything"> | null>(null);
  const { rows, ids, everything } = frozen ?? { rows: fresh, ids: [], everything: false };
  const reach = filter.state === "discarded" ? "discarded" : "dead_letter";
  return {
    rows,
    selectable: rows.filter((row) => (everything ? row.state === reach : isReplayable(row))).map(({ id }) => id),
    ids,
    everything,
    reach,
    select: (chosen, all = everything) =>
      freeze(chosen.length > 0 || all ? { rows, ids: chosen, everything: all } : null),
  };
}

/** The server keeps a running count of dead letters by these. Any other count reads each delivery. */
const TALLIED = ["state", "target", "category", "cause"];

/** What can be done with the selected rows. It floats, so that no row moves when it appears. */
export function SelectionBar({ selection, filter }: { selection: Selection; filter: FilterValues }): ReactNode {
  const { rows, ids, selectable, everything, reach, select } = selection;
  const [asking, setAsking] = useState<"replay" | "discard" | null>(null);
  const reached = { ...filter, state: reach };
  const inReach = rows.filter(({ state }) => state === reach).map(({ id }) => id);
  const isTallied = reach === "dead_letter" && Object.keys(filter).every((name) => TALLIED.includes(name));
  // A discard counts all dead letters. A replay's count sets apart those that it could not send.
  const counted = useCount(
    reach === "dead_letter" ? "discard" : "replay",
    everything || isTallied ? { filter: reached } : null,
  );
  const matched =
    counted.matched === undefined
      ? undefined
      : (counted.left_out ?? []).reduce((sum, { count }) => sum + count, counted.matched);
  const except = selectable.filter((id) => !ids.includes(id));
  const canDiscard = rows.some(({ id, state }) => state === "dead_letter" && (everything || ids.includes(id)));
  const what = reach === "dead_letter" ? "dead letters" : "discarded deliveries";
  const all =
    matched === undefined
      ? `All ${what}`
      : `${except.length > 0 ? "" : "All "}${formatCount(Math.max(0, matched - except.length))} ${what}`;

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
      {!everything && inReach.length > 0 && (matched ?? Infinity) > inReach.length && (
        <Button variant="ghost" size="sm" onClick={() => select(inReach, true)}>
          Select all {matched !== undefined && formatCount(matched)} {what}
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
          choice={everything ? { filter: reached, except } : { ids }}
          what={everything && except.length === 0 ? `all ${what} that match` : "the selection"}
          onStarted={() => select([], false)}
          onClose={() => setAsking(null)}
        />
      )}
    </section>
  );
}
