"use client";

import { Antenna, Plus } from "lucide-react";
import { parseAsString, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { useApi } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { Button } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/layout";
import { EmptyState, Loaded } from "@/components/ui/states";
import { Watches } from "@/components/watches/watches";
import { SourceForm } from "./source-form";
import { SourcePanel } from "./source-panel";
import { SourceTable } from "./source-table";

const PARAMETERS = { source: parseAsString, add: parseAsString };

export function SourcesPage(): ReactNode {
  const sources = useApi("GET /api/sources", { query: { limit: 1000 }, live: true });
  const watches = useApi("GET /api/watches", { query: { limit: 1000 }, live: true });
  const [open, setOpen] = useQueryStates(PARAMETERS);
  const show = (what: Partial<typeof open>) => setOpen(what, { history: "push" });
  const close = () => setOpen(null);
  const isAdmin = useCan("admin");
  const add = isAdmin && (
    <>
      <Button onClick={() => show({ add: "job" })}>
        <Plus /> Add a cron job
      </Button>
      <Button variant="primary" onClick={() => show({ add: "source" })}>
        <Plus /> Add a source
      </Button>
    </>
  );
  const allWatches = watches.data?.items ?? [];
  return (
    <>
      <PageHeader title="Sources" description="An address for each program that has something to say." actions={add} />
      <Loaded resource={sources}>
        {({ items }) =>
          items.length === 0 ? (
            <EmptyState icon={Antenna} title="No sources yet">
              Alertmanager, GitHub, Uptime Kuma, a cron job: whatever can call a webhook or send mail can reach your
              targets.
            </EmptyState>
          ) : (
            <SourceTable sources={items} watches={allWatches} onOpen={(source) => show({ source })} />
          )
        }
      </Loaded>
      <Watches
        watches={watches}
        jobs={sources.data?.items.map(({ watch }) => watch?.id) ?? []}
        isAdding={open.add === "watch"}
        onAdd={() => show({ add: "watch" })}
        onAdded={close}
      />
      {isAdmin && (open.add === "source" || open.add === "job") && (
        <SourceForm
          start={open.add === "job" ? { kind: "ping" } : undefined}
          onSaved={({ id }) => setOpen({ add: null, source: id })}
          onClose={close}
        />
      )}
      {open.source && <SourcePanel key={open.source} id={open.source} watches={allWatches} onClose={close} />}
    </>
  );
}
