"use client";

import { Ban, Send } from "lucide-react";
import type { ReactNode } from "react";
import { FilterBar } from "@/components/lists/filter-bar";
import { DELIVERY_FILTERS, useFilters } from "@/components/lists/filters";
import { PagedList } from "@/components/lists/paged-list";
import { Button } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/layout";
import { EmptyState } from "@/components/ui/states";
import { BulkDialog } from "./bulk";
import { DeliveryPanel } from "./delivery-panel";
import { DeliveryTable } from "./delivery-table";
import { STATE_LOOKS } from "./wording";

const LABELS = new Map(Object.entries(STATE_LOOKS).map(([state, { label }]) => [state, label]));

const VIEWS = {
  all: "All",
  "pending,retrying": "Backlog",
  delivered: "Delivered",
  dead_letter: "Dead",
  discarded: "Discarded",
};

export function DeliveriesPage(): ReactNode {
  const filters = useFilters(DELIVERY_FILTERS);

  const showsBacklog = filters.values.state?.split(",").every((state) => state === "pending" || state === "retrying");
  // A link may name a state that has no view of its own, and that must show too.
  const state = filters.values.state ?? "all";
  const names = state.split(",").map((one) => LABELS.get(one) ?? one);
  const views = Object.hasOwn(VIEWS, state) ? VIEWS : { [state]: names.join(" or "), ...VIEWS };
  const isNarrowed = Object.keys(filters.values).length > 1 || names.length === 1;
  const what = isNarrowed ? "what waits and matches the filters" : "what waits, for every target";
  const cancel = showsBacklog && (
    <Button
      icon={Ban}
      needs="operator"
      dialog={<BulkDialog kind="discard" choice={{ filter: filters.values }} what={what} />}
    >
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
      <FilterBar filters={filters} of="deliveries" main={{ name: "state", label: "State", options: views }} />
      <PagedList route="GET /api/deliveries" filters={filters} empty={empty}>
        {(deliveries) => <DeliveryTable deliveries={deliveries} filter={filters.values} />}
      </PagedList>
      <DeliveryPanel />
    </>
  );
}
