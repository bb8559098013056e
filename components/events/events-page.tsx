"use client";

import { ArrowDownToLine } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import { useApi } from "@/components/api/use-api";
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
import { ActionDialog } from "@/components/ui/dialog";
import { PageHeader, Section } from "@/components/ui/layout";
import { EmptyState } from "@/components/ui/states";
import { Row, Table, Td, TimeTd, Tr } from "@/components/ui/table";
import { formatCount } from "@/lib/base/counts";
import { STATES } from "@/lib/events/delivery";
import type { EventItem } from "@/lib/history/events/read";
import { EventPanel } from "./event-panel";

const VIEWS = { all: "All", false: "Routed", true: "No target wanted" };

export function EventsPage(): ReactNode {
  const filters = useFilters(EVENT_FILTERS);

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
        actions={
          <Button needs="operator" dialog={<SendToTarget filter={filters.values} />}>
            Send to a target
          </Button>
        }
      />
      <RefusedRequests />
      <RefusedInboxRows />
      <FilterBar filters={filters} of="events" main={{ name: "unwanted", label: "Routing", options: VIEWS }} />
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
      <TimeTd head="Taken in" column="text-right md:w-28" className="text-faint" time={event.received_at} />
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

function RefusedRequests(): ReactNode {
  const items = useApi("GET /api/refusals", { query: { limit: 1000 }, live: true }).data?.items ?? [];
  const clear = () => api("DELETE /api/refusals", { query: { until: items[0]?.last_at } });
  if (items.length === 0) return null;

  // Refusals of unknown senders can be many, and must not crowd out those of senders with a token or a source.
  const namedFirst = items.toSorted((a, b) => Number(!(a.token ?? a.source)) - Number(!(b.token ?? b.source)));
  const actions = (
    <Button needs="operator" size="sm" action={clear}>
      {items.length > 1 ? `Clear all ${items.length}` : "Clear"}
    </Button>
  );

  return (
    <Section title="Refused" description="These events did not come in." actions={actions} className="mb-6">
      <Table label="Refused requests" few={3}>
        {namedFirst.map(({ token, source, code, address, detail, count, first_at, last_at }) => (
          <Tr key={[token, source, address, detail].join()}>
            <Td head="Sender" column="md:w-1/4" wide className="wrap-anywhere">
              <span className="font-medium">
                {token ??
                  (source ? `Source ${source}` : code === "unauthenticated" ? "No known token" : "Unknown sender")}
              </span>{" "}
              <span className="text-faint">from {address}</span>
            </Td>
            <Td head="Why" wide className="text-muted">
              {detail}
            </Td>
            <Td label="Requests" column="text-right" className="tabular-nums">
              {formatCount(count)}
            </Td>
            <TimeTd label="First" column="text-right md:w-28" className="text-faint" time={first_at} />
            <TimeTd label="Last" column="text-right md:w-28" className="text-faint" time={last_at} />
          </Tr>
        ))}
      </Table>
    </Section>
  );
}

function RefusedInboxRows(): ReactNode {
  const page = useApi("GET /api/inbox", { query: { limit: 10 }, live: true }).data;
  if (!page?.items.length) return null;

  const askToDiscard = (id: string) => (
    <ActionDialog
      danger
      title={`Discard row ${id}?`}
      description="Its event is deleted, and no target will get it."
      action="Discard"
      onSubmit={() => api("DELETE /api/inbox/{id}", { params: { id } })}
    />
  );
  const oldest = page.next_cursor ? " These are the oldest." : "";
  return (
    <Section
      title="Left in the SQL inbox"
      description={`To send one, mend its body in tierhook.inbox and set its refusal to null.${oldest}`}
      className="mb-6"
    >
      <Table label="Left in the SQL inbox">
        {page.items.map(({ id, detail }) => (
          <Tr key={id}>
            <Td label="Row" column="md:w-1/4" className="font-medium tabular-nums">
              {id}
            </Td>
            <Td head="Why" wide className="text-muted">
              {detail}
            </Td>
            <Td className="text-right">
              <Button size="sm" needs="admin" dialog={askToDiscard(id)}>
                Discard
              </Button>
            </Td>
          </Tr>
        ))}
      </Table>
    </Section>
  );
}
