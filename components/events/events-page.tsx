"use client";

import { ArrowDownToLine } from "lucide-react";
import type { ReactNode } from "react";
import { useCan } from "@/components/api/user";
import { STATE_LOOKS } from "@/components/deliveries/wording";
import { SendToTarget } from "@/components/lanes/catch-up";
import { FilterBar } from "@/components/lists/filter-bar";
import { EVENT_FILTERS, useFilters } from "@/components/lists/filters";
import { PagedList } from "@/components/lists/paged-list";
import { usePanel } from "@/components/lists/panel";
import { Headline, Subject } from "@/components/lists/subject";
import { State } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Code } from "@/components/ui/code";
import { PageHeader } from "@/components/ui/layout";
import { EmptyState } from "@/components/ui/states";
import { Row, Table, Td } from "@/components/ui/table";
import { Segmented } from "@/components/ui/tabs";
import { RelativeTime } from "@/components/ui/time";
import { formatCount } from "@/lib/base/counts";
import { STATES } from "@/lib/events/delivery";
import type { EventItem } from "@/lib/history/events/schemas";
import { EventPanel } from "./event-panel";
import { RefusedInboxRows, RefusedRequests } from "./refusals";

const VIEWS = [
  { value: "all", label: "All" },
  { value: "false", label: "Routed" },
  { value: "true", label: "No target wanted" },
];

export function EventsPage(): ReactNode {
  const filters = useFilters(EVENT_FILTERS);
  const isOperator = useCan("operator");

  const empty = (
    <EmptyState icon={ArrowDownToLine} title="No events yet">
      Whatever a program sends to <Code>POST /api/events</Code> appears here within seconds.
    </EmptyState>
  );

  return (
    <>
      <PageHeader
        title="Events"
        description="What came in, where it went, and why it did not go elsewhere."
        actions={isOperator && <Button dialog={<SendToTarget filter={filters.values} />}>Send to a target</Button>}
      />
      <RefusedRequests />
      <RefusedInboxRows />
      <FilterBar
        filters={filters}
        search={isOperator ? "Search titles, data, ids, pairs" : "Search ids, types and pairs"}
      >
        <Segmented
          label="Routing"
          options={VIEWS}
          value={filters.values.unwanted ?? "all"}
          onChange={(unwanted) => filters.set({ unwanted: unwanted === "all" ? null : unwanted })}
        />
      </FilterBar>
      <PagedList route="GET /api/events" filters={filters} empty={empty}>
        {(events) => (
          <Table label="Events">
            {events.map((event) => (
              <EventRow key={event.event_id} event={event} />
            ))}
          </Table>
        )}
      </PagedList>
      <EventPanel />
    </>
  );
}

function EventRow({ event }: { event: EventItem }): ReactNode {
  const [openId, open] = usePanel("open");
  return (
    <Row selected={event.event_id === openId} className="max-md:gap-y-1">
      <Td head="Event" column="md:w-2/5" className="max-md:flex-1 md:min-w-40">
        <Headline item={event} opens={event.event_id} onClick={() => open(event.event_id)} />
      </Td>
      <Td
        head="Pair or account"
        column="md:w-1/5"
        wide
        className={event.pair || event.account ? "max-md:order-2" : "max-md:hidden"}
      >
        <Subject {...event} />
      </Td>
      <Td head="Where it went" wide className="max-md:order-2">
        <Destinations event={event} />
      </Td>
      <Td head="Taken in" column="text-right md:w-28" className="text-faint">
        <RelativeTime time={event.received_at} />
      </Td>
    </Row>
  );
}

/** Each state that its deliveries are in, with the target's name, or with how many when there are several. */
function Destinations({ event }: { event: EventItem }): ReactNode {
  if (event.deliveries.length === 0) return <State className="text-faint">No target wanted it</State>;
  return (
    <span className="flex flex-wrap gap-x-5">
      {STATES.map((state) => {
        // With its reminders, a target may have several deliveries.
        const inState = event.deliveries.filter((delivery) => delivery.state === state);
        const names = [...new Map(inState.map(({ target_id, target_name }) => [target_id, target_name])).values()];
        if (names.length === 0) return null;
        return (
          <State key={state} tone={STATE_LOOKS[state].tone} className="max-w-full">
            {STATE_LOOKS[state].label}
            <span className="max-w-40 truncate text-faint">
              {names.length > 1 ? `${formatCount(names.length)} targets` : names[0]}
            </span>
          </State>
        );
      })}
    </span>
  );
}
