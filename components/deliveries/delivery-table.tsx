import { RotateCw, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useCan } from "@/components/api/user";
import type { FilterValues } from "@/components/lists/filters";
import { usePanel } from "@/components/lists/panel";
import { Headline, Subject } from "@/components/lists/subject";
import { Button, IconButton, Link } from "@/components/ui/button";
import { Checkbox } from "@/components/ui/field";
import { Row, Table, Td, TimeTd } from "@/components/ui/table";
import { RelativeTime } from "@/components/ui/time";
import { formatCount, plural } from "@/lib/base/counts";
import type { DeliveryItem } from "@/lib/history/deliveries/schemas";
import { BulkDialog, useCount } from "./bulk";
import { replayDelivery } from "./delivery-panel";
import { DeliveryState, isReplayable, lastResult, targetName } from "./wording";

interface Props {
  deliveries: DeliveryItem[];
  /** What they were found by, for selecting all that match. */
  filter: FilterValues;
  /** A column that would read the same in every row. */
  without?: "target" | "state";
}

export function DeliveryTable({ deliveries, filter, without }: Props): ReactNode {
  const selection = useSelection(deliveries, filter);
  const { rows, ids } = selection;
  const canAct = useCan("operator") && rows.some(isReplayable);

  return (
    <>
      <Table label="Deliveries">
        {rows.map((delivery) => (
          <DeliveryRow key={delivery.id} delivery={delivery} without={without} selection={canAct ? selection : null} />
        ))}
      </Table>
      {(ids.length > 0 || selection.everything) && <SelectionBar selection={selection} filter={filter} />}
    </>
  );
}

interface RowProps extends Pick<Props, "without"> {
  delivery: DeliveryItem;
  /** Null when there is nothing here that this user can act on. */
  selection: Selection | null;
}

function DeliveryRow({ delivery, without, selection }: RowProps): ReactNode {
  const { id, event, target_name, attempts, next_attempt_at } = delivery;
  const [openId, open] = usePanel("delivery");
  const selected = selection?.ids.includes(id);
  const outcome = lastResult(delivery);
  return (
    <Row selected={selected || id === openId} className="max-md:gap-y-1">
      {selection && (
        <Td head={<SelectPage selection={selection} />} column="md:w-0 md:pr-0">
          {selection.selectable.includes(id) && (
            <Checkbox
              aria-label={`Select ${event} to ${target_name}`}
              aria-keyshortcuts="x"
              checked={selected}
              onCheckedChange={() =>
                selection.select(selected ? selection.ids.filter((other) => other !== id) : [...selection.ids, id])
              }
            />
          )}
        </Td>
      )}
      <Td head="Event" column="md:w-[30%] xl:w-[33%]" className="max-md:flex-1 md:min-w-40">
        <Headline item={delivery} opens={id} onClick={() => open(id)} />
      </Td>
      {without !== "state" && (
        <Td head="State" column="md:w-32" className="max-md:order-2">
          <DeliveryState state={delivery.state} />
        </Td>
      )}
      {without !== "target" && (
        <Td head="Target" label="to" column="xl:w-[13%]" className="max-md:order-2">
          <Link
            href={`/targets/${delivery.target_id}`}
            className="wrap-anywhere hover:underline md:line-clamp-1 md:min-w-28"
          >
            {targetName(target_name, delivery.target_scope_label)}
          </Link>
        </Td>
      )}
      <Td head="Pair or account" column="md:w-[12%] md:max-xl:hidden" className="max-md:order-3">
        <Subject {...delivery} />
      </Td>
      <Td head="Last result" className="text-muted max-md:order-2">
        {outcome || <span className="text-faint max-md:hidden">–</span>}
        {attempts > 1 && <span className="text-faint"> · {plural(attempts, "attempt")}</span>}
        {delivery.state === "retrying" && next_attempt_at && (
          <span className="text-faint">
            <RelativeTime lead=" · again" time={next_attempt_at} wording="due" />
          </span>
        )}
      </Td>
      <TimeTd
        head="Queued"
        column="text-right md:w-28"
        className="text-faint max-md:contents max-md:after:w-full"
        time={delivery.created_at}
      />
      {selection && (
        <Td column="w-9 max-w-9" className="max-md:hidden md:py-0 md:pl-0 md:last:pr-2">
          {isReplayable(delivery) && (
            <IconButton label="Replay" aria-keyshortcuts="r" action={() => replayDelivery(delivery)} icon={RotateCw} />
          )}
        </Td>
      )}
    </Row>
  );
}

function SelectPage({ selection: { ids, selectable, select } }: { selection: Selection }): ReactNode {
  return (
    <>
      <span className="sr-only">Select</span>
      <Checkbox
        aria-label="Select the page"
        checked={ids.length > 0 && (ids.length === selectable.length || "indeterminate")}
        onCheckedChange={(checked) => (checked ? select(selectable) : select([], false))}
      />
    </>
  );
}

interface Selection {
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

function useSelection(fresh: DeliveryItem[], filter: FilterValues): Selection {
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
function SelectionBar({ selection, filter }: { selection: Selection; filter: FilterValues }): ReactNode {
  const { rows, ids, selectable, everything, reach, select } = selection;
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

  const ask = (kind: "replay" | "discard") => (
    <BulkDialog
      kind={kind}
      choice={everything ? { filter: reached, except } : { ids }}
      what={everything && except.length === 0 ? `all ${what} that match` : "the selection"}
      onStarted={() => select([], false)}
    />
  );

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
          <Button size="sm" dialog={ask("discard")}>
            Discard
          </Button>
        )}
        <Button icon={RotateCw} variant="primary" size="sm" aria-keyshortcuts="r" dialog={ask("replay")}>
          Replay
        </Button>
        <IconButton label="Clear the selection" onClick={() => select([], false)} icon={X} />
      </div>
    </section>
  );
}
