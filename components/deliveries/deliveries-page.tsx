"use client";

import { Ban, Send } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useCan } from "@/components/api/user";
import { FilterBar } from "@/components/lists/filter-bar";
import { DELIVERY_FILTERS, useFilters } from "@/components/lists/filters";
import { PagedList } from "@/components/lists/paged-list";
import { Button } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/layout";
import { EmptyState } from "@/components/ui/states";
import { Segmented } from "@/components/ui/tabs";
import { BulkDialog } from "./bulk";
import { DeliveryPanel } from "./delivery-panel";
import { DeliveryTable } from "./delivery-table";
import { STATE_LOOKS } from "./wording";

const LABELS = new Map(Object.entries(STATE_LOOKS).map(([state, { label }]) => [state, label]));

const VIEWS = [
  { value: "all", label: "All" },
  { value: "pending,retrying", label: "Backlog" },
  { value: "delivered", label: "Delivered" },
  { value: "dead_letter", label: "Dead" },
  { value: "discarded", label: "Discarded" },
];

export function DeliveriesPage(): ReactNode {
  const filters = useFilters(DELIVERY_FILTERS);
  const canAct = useCan("operator");
  const [cancelling, setCancelling] = useState(false);
  const showsBacklog = filters.values.state?.split(",").every((state) => state === "pending" || state === "retrying");
  // A link may name a state that has no view of its own, and that must show too.
  const state = filters.values.state ?? "all";
  const own = {
    value: state,
    label: state
      .split(",")
      .map((one) => LABELS.get(one) ?? one)
      .join(" or "),
  };
  const views = VIEWS.some(({ value }) => value === state) ? VIEWS : [own, ...VIEWS];
  const cancel = canAct && showsBacklog && (
    <Button onClick={() => setCancelling(true)}>
      <Ban />
      Discard what waits
    </Button>
  );
  const empty = (
    <EmptyState icon={Send} title="No deliveries yet">
      One appears here for each target that wants an event.
    </EmptyState>
  );
  return (
    <>
      <PageHeader
        title="Deliveries"
        description="What waits to be sent, and what became of the rest."
        actions={cancel}
      />
      <FilterBar
        filters={filters}
        search={canAct ? "Search titles, data, ids, targets" : "Search ids, types, pairs, targets"}
      >
        <Segmented
          label="State"
          options={views}
          value={state}
          onChange={(chosen) => filters.set({ state: chosen === "all" ? null : chosen })}
        />
      </FilterBar>
      <PagedList route="GET /api/deliveries" filters={filters} empty={empty}>
        {(deliveries) => <DeliveryTable deliveries={deliveries} filter={filters.values} />}
      </PagedList>
      {cancelling && (
        <BulkDialog
          kind="discard"
          choice={{ filter: filters.values }}
          what={
            Object.keys(filters.values).length > 1 || !state.includes(",")
              ? "what waits and matches the filters"
              : "what waits, for every target"
          }
          onClose={() => setCancelling(false)}
        />
      )}
      <DeliveryPanel />
    </>
  );
}
