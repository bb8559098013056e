"use client";

import Link from "next/link";
import { type ReactNode, useState } from "react";
import { withQuery } from "@/components/api/client";
import { useApi } from "@/components/api/use-api";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Section } from "@/components/ui/headings";
import { Loaded } from "@/components/ui/states";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import type { Lane, LaneUse } from "@/lib/lanes/schemas";
import type { Page } from "@/lib/paging";

const AT_FIRST = 10;

export function LaneScopes({ lane }: { lane: Lane }): ReactNode {
  const [limit, setLimit] = useState(AT_FIRST);
  const uses = useApi<Page<LaneUse>>(`/api/targets/${lane.id}/scopes?limit=${limit}`, { keepPrevious: true });
  const head = (
    <>
      <Th>Scope</Th>
      <Th>Events</Th>
      <Th>Overrides</Th>
    </>
  );
  return (
    <Section title="Scopes that use it">
      <Loaded resource={uses}>
        {({ items, next_cursor }) =>
          items.length === 0 ? (
            <p className="card px-4 py-3 text-muted">None: it is switched off everywhere.</p>
          ) : (
            <>
              <Table label="Scopes that use it" head={head}>
                {items.map((use) => (
                  <Tr key={use.scope}>
                    <Td wide className="md:min-w-56">
                      <Link
                        prefetch={false}
                        className="mr-2 font-medium wrap-anywhere hover:underline"
                        href={withQuery("/config", { scope: use.scope })}
                      >
                        {use.scope === "global" ? "Global" : use.scope_label}
                      </Link>
                      {use.scope !== "global" && (
                        <span className="mr-2 text-xs text-faint">{use.scope.split(":")[0]}</span>
                      )}
                      {!use.verify_tls && <Badge tone="warn">TLS not verified</Badge>}
                    </Td>
                    <Td wide className="text-muted">
                      {use.events.map((pattern) => (pattern === "*" ? "every event" : pattern)).join(", ")}
                    </Td>
                    <Td label="Overrides" className="text-muted">
                      {use.overrides.join(", ").replaceAll("_", " ")}
                    </Td>
                  </Tr>
                ))}
              </Table>
              {next_cursor && limit === AT_FIRST && (
                <Button size="sm" className="mt-3" onClick={() => setLimit(1000)}>
                  Show more
                </Button>
              )}
            </>
          )
        }
      </Loaded>
    </Section>
  );
}
