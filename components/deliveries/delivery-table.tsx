"use client";

import { RotateCw } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { useAction } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import type { FilterValues } from "@/components/lists/filters";
import { Headline, Subject } from "@/components/lists/subject";
import { usePanel } from "@/components/lists/use-panel";
import { IconButton } from "@/components/ui/button";
import { Checkbox } from "@/components/ui/field";
import { Row, Table, Td, Th } from "@/components/ui/table";
import { RelativeTime } from "@/components/ui/time";
import { plural } from "@/lib/base/counts";
import type { DeliveryItem } from "@/lib/history/deliveries/schemas";
import { replayDelivery } from "./delivery-panel";
import { type Selection, SelectionBar, useSelection } from "./selection";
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
  const { rows, ids, selectable, select } = selection;
  const canAct = useCan("operator") && rows.some(isReplayable);
  const head = (
    <>
      {canAct && (
        <Th className="w-0 pr-0">
          <span className="sr-only">Select</span>
          <Checkbox
            aria-label="Select the page"
            checked={ids.length > 0 && (ids.length === selectable.length || "indeterminate")}
            onCheckedChange={(checked) => (checked ? select(selectable) : select([], false))}
          />
        </Th>
      )}
      <Th className="md:w-[30%] xl:w-[33%]">Event</Th>
      {without !== "state" && <Th className="w-32">State</Th>}
      {without !== "target" && <Th className="xl:w-[13%]">Target</Th>}
      <Th className="w-[12%] max-xl:hidden">Pair or account</Th>
      <Th>Last result</Th>
      <Th className="w-28 text-right">Queued</Th>
      {canAct && (
        <Th className="w-9 max-w-9">
          <span className="sr-only">Actions</span>
        </Th>
      )}
    </>
  );
  return (
    <>
      <Table label="Deliveries" head={head}>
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
  const replay = useAction(() => replayDelivery(delivery));
  const selected = selection?.ids.includes(id);
  const outcome = lastResult(delivery);
  return (
    <Row selected={selected || id === openId} className="max-md:gap-y-1">
      {selection && (
        <Td className="md:pr-0">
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
      <Td className="max-md:flex-1 md:min-w-40">
        <Headline item={delivery} opens={id} onClick={() => open(id)} />
      </Td>
      {without !== "state" && (
        <Td className="max-md:order-2">
          <DeliveryState state={delivery.state} />
        </Td>
      )}
      {without !== "target" && (
        <Td label="to" className="max-md:order-2">
          <Link
            prefetch={false}
            href={`/targets/${delivery.target_id}`}
            className="wrap-anywhere hover:underline md:line-clamp-1 md:min-w-28"
          >
            {targetName(target_name, delivery.target_scope_label)}
          </Link>
        </Td>
      )}
      <Td className="max-md:order-3 md:max-xl:hidden">
        <Subject {...delivery} />
      </Td>
      <Td className="text-muted max-md:order-2">
        {outcome || <span className="text-faint max-md:hidden">–</span>}
        {attempts > 1 && <span className="text-faint"> · {plural(attempts, "attempt")}</span>}
        {delivery.state === "retrying" && next_attempt_at && (
          <span className="text-faint">
            {" · again "}
            <RelativeTime time={next_attempt_at} wording="due" />
          </span>
        )}
      </Td>
      <Td className="text-right text-faint max-md:contents max-md:after:w-full">
        <RelativeTime time={delivery.created_at} />
      </Td>
      {selection && (
        <Td className="max-md:hidden md:py-0 md:pl-0 md:last:pr-2">
          {isReplayable(delivery) && (
            <IconButton label="Replay" aria-keyshortcuts="r" busy={replay.busy} onClick={() => replay.run()}>
              <RotateCw />
            </IconButton>
          )}
        </Td>
      )}
    </Row>
  );
}
