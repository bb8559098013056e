"use client";

import Link from "next/link";
import { type ReactNode, useState } from "react";
import { useApi } from "@/components/api/use-api";
import { configHref, kindOf } from "@/components/config/scopes";
import { fieldLabel } from "@/components/config/values";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Section } from "@/components/ui/layout";
import { Loaded } from "@/components/ui/states";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { formatCount } from "@/lib/base/counts";
import type { LaneView } from "@/lib/health/lanes/schemas";

const AT_FIRST = 10;

export function LaneScopes({ lane }: { lane: LaneView }): ReactNode {
  const [showAll, setShowAll] = useState(false);
  const uses = useApi("GET /api/targets/{id}/scopes", { params: { id: lane.id } });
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
        {({ items }) =>
          items.length === 0 ? (
            <p className="card px-4 py-3 text-muted">None: it is switched off everywhere.</p>
          ) : (
            <>
              <Table label="Scopes that use it" head={head}>
                {items.slice(0, showAll ? undefined : AT_FIRST).map((use) => (
                  <Tr key={use.scope}>
                    <Td wide className="md:min-w-56">
                      <Link
                        prefetch={false}
                        className="mr-2 font-medium wrap-anywhere hover:underline"
                        href={configHref(use.scope)}
                      >
                        {use.scope === "global" ? "Global" : use.scope_label}
                      </Link>
                      {use.scope !== "global" && <span className="mr-2 text-xs text-faint">{kindOf(use.scope)}</span>}
                      {!use.verify_tls && <Badge tone="warn">TLS not verified</Badge>}
                    </Td>
                    <Td wide className="text-muted">
                      {use.events.map((pattern) => (pattern === "*" ? "every event" : pattern)).join(", ")}
                    </Td>
                    <Td label="Overrides" className="text-muted">
                      {use.overrides.map(fieldLabel).join(", ")}
                    </Td>
                  </Tr>
                ))}
              </Table>
              {!showAll && items.length > AT_FIRST && (
                <Button size="sm" className="mt-3" onClick={() => setShowAll(true)}>
                  Show all {formatCount(items.length)}
                </Button>
              )}
            </>
          )
        }
      </Loaded>
    </Section>
  );
}
