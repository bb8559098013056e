"use client";

import { Ban, Send } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useCan } from "@/components/api/user";
import { FilterBar } from "@/components/lists/filter-bar";
import { DELIVERY_FILTERS, useFilters } from "@/components/lists/filters";
import { PagedList } from "@/components/lists/paged-list";
import { Button } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/headings";
import { EmptyState } from "@/components/ui/states";
import { Segmented } from "@/components/ui/tabs";
import { BulkDialog } from "./bulk";
import { DeliveryPanel } from "./delivery-panel";
import { DeliveryTable } from "./delivery-table";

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
          options={VIEWS}
          value={filters.values.state ?? "all"}
          onChange={(state) => filters.set({ state: state === "all" ? null : state })}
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
            Object.keys(filters.values).length > 1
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
