"use client";

import { MailCheck, RotateCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useApi } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { FilterBar } from "@/components/lists/filter-bar";
import { DEAD_LETTER_FILTERS, useFilters } from "@/components/lists/filters";
import { PagedList } from "@/components/lists/paged-list";
import { Button } from "@/components/ui/button";
import { PageHeader, Section } from "@/components/ui/layout";
import { EmptyState, Loaded } from "@/components/ui/states";
import { type Bulk, BulkDialog } from "./bulk";
import { DeadLetterGroups } from "./dead-letter-groups";
import { DeliveryPanel } from "./delivery-panel";
import { DeliveryTable } from "./delivery-table";

const DEAD = { state: "dead_letter" };

export function DeadLettersPage(): ReactNode {
  const filters = useFilters(DEAD_LETTER_FILTERS);
  const groups = useApi("GET /api/dead-letters", { live: true });
  const [bulk, setBulk] = useState<Bulk | null>(null);
  const canAct = useCan("operator");

  const filter = { ...filters.values, ...DEAD };
  const filtered = Object.keys(filters.values).length > 0;
  const what = filtered ? "all that match the filters" : "every dead letter";
  const replayEverything = canAct && (groups.data?.items.length ?? 0) > 1 && (
    <Button onClick={() => setBulk({ kind: "replay", choice: { filter }, what })}>
      <RotateCw />
      {filtered ? "Replay what matches" : "Replay everything"}
    </Button>
  );
  const empty = (
    <EmptyState icon={MailCheck} title="No dead letters">
      A delivery that cannot be made is kept here, with its cause, until you replay or discard it.
    </EmptyState>
  );
  return (
    <>
      <PageHeader
        title="Dead letters"
        description="Deliveries that were given up on. Mend the cause, then replay them."
        actions={replayEverything}
      />
      <Loaded resource={groups}>
        {({ items }) =>
          items.length === 0 ? (
            empty
          ) : (
            <>
              <DeadLetterGroups groups={items} filters={filters} onBulk={canAct ? setBulk : null} />
              <Section title="One by one" className="mt-8">
                <FilterBar
                  filters={filters}
                  search={canAct ? "Search titles, data, ids, targets" : "Search ids, types, pairs, targets"}
                />
                <PagedList route="GET /api/deliveries" filters={filters} fixed={DEAD} empty={empty}>
                  {(deliveries) => <DeliveryTable deliveries={deliveries} filter={filter} without="state" />}
                </PagedList>
              </Section>
            </>
          )
        }
      </Loaded>
      {bulk && <BulkDialog {...bulk} onClose={() => setBulk(null)} />}
      <DeliveryPanel />
    </>
  );
}
