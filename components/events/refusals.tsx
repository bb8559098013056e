import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { refreshAll, useApi } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/dialog";
import { Section } from "@/components/ui/layout";
import { Table, Td, Tr } from "@/components/ui/table";
import { RelativeTime } from "@/components/ui/time";
import { formatCount } from "@/lib/base/counts";

const AT_FIRST = 3;

export function RefusedRequests(): ReactNode {
  const items = useApi("GET /api/refusals", { query: { limit: 1000 }, live: true }).data?.items ?? [];
  const [showAll, setShowAll] = useState(false);
  const mayClear = useCan("operator");
  const clear = () => api("DELETE /api/refusals", { query: { until: items[0]?.last_at } });
  if (items.length === 0) return null;

  // Refusals of unknown senders can be many, and must not crowd out those of senders with a token or a source.
  const namedFirst = items.toSorted((a, b) => Number(!(a.token ?? a.source)) - Number(!(b.token ?? b.source)));
  const actions = (
    <>
      {items.length > AT_FIRST && (
        <Button size="sm" onClick={() => setShowAll(!showAll)}>
          {showAll ? "Show fewer" : `Show all ${items.length}`}
        </Button>
      )}
      {mayClear && (
        <Button size="sm" action={clear}>
          {items.length > 1 ? `Clear all ${items.length}` : "Clear"}
        </Button>
      )}
    </>
  );

  return (
    <Section title="Refused" description="These events did not come in." actions={actions} className="mb-6">
      <Table label="Refused requests">
        {namedFirst
          .slice(0, showAll ? undefined : AT_FIRST)
          .map(({ token, source, code, address, detail, count, first_at, last_at }) => (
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
              <Td label="First" column="text-right md:w-28" className="text-faint">
                <RelativeTime time={first_at} />
              </Td>
              <Td label="Last" column="text-right md:w-28" className="text-faint">
                <RelativeTime time={last_at} />
              </Td>
            </Tr>
          ))}
      </Table>
    </Section>
  );
}

export function RefusedInboxRows(): ReactNode {
  const page = useApi("GET /api/inbox", { query: { limit: 10 }, live: true }).data;

  const mayDiscard = useCan("admin");
  if (!page?.items.length) return null;

  const askToDiscard = (id: string) => (
    <Confirm
      danger
      title={`Discard row ${id}?`}
      description="Its event is deleted, and no target will get it."
      action="Discard"
      onConfirm={() => api("DELETE /api/inbox/{id}", { params: { id } }).then(refreshAll)}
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
              {mayDiscard && (
                <Button size="sm" dialog={askToDiscard(id)}>
                  Discard
                </Button>
              )}
            </Td>
          </Tr>
        ))}
      </Table>
    </Section>
  );
}
