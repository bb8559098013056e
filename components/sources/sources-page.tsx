"use client";

import { Antenna, Plus } from "lucide-react";
import { parseAsString, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { useApi } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { PageHeader, Section } from "@/components/ui/layout";
import { EmptyState, Loaded, LoadedList } from "@/components/ui/states";
import { Row, RowButton, Table, Td, TimeTd } from "@/components/ui/table";
import { formatCount } from "@/lib/base/counts";
import { scheduleInWords } from "@/lib/events/schedule";
import { runsInWords } from "@/server/api/source-words";
import { type Source, useKind, useWatches } from "./source";
import { SourceForm } from "./source-form";
import { SourcePanel, SourceState } from "./source-panel";
import { WatchForm } from "./watch-form";
import { NobodyTold, WatchTable } from "./watches";

export function SourcesPage(): ReactNode {
  const sources = useApi("GET /api/sources", { query: { limit: 1000 }, live: true });
  const watches = useWatches();
  const [open, setOpen] = useQueryStates({ source: parseAsString, add: parseAsString });
  const show = (what: Partial<typeof open>) => setOpen(what, { history: "push" });
  const close = () => setOpen(null);
  const isAdmin = useCan("admin");
  const add = isAdmin && (
    <>
      <Button icon={Plus} onClick={() => show({ add: "job" })}>
        Add a cron job
      </Button>
      <Button icon={Plus} variant="primary" onClick={() => show({ add: "source" })}>
        Add a source
      </Button>
    </>
  );
  const addWatch = isAdmin && (
    <Button icon={Plus} onClick={() => show({ add: "watch" })}>
      Add a watch
    </Button>
  );
  const empty = (
    <EmptyState icon={Antenna} title="No sources yet">
      Alertmanager, GitHub, Uptime Kuma, a cron job: whatever can call a webhook or send mail can reach your targets.
    </EmptyState>
  );
  // A job's watch has its row among the sources.
  const jobs = sources.data?.items.map(({ watch }) => watch?.id) ?? [];
  return (
    <>
      <PageHeader title="Sources" description="An address for each program that has something to say." actions={add} />
      <LoadedList resource={sources} empty={empty}>
        {(items) => (
          <Table label="Sources">
            {items.map((source) => (
              <SourceRow key={source.id} source={source} onOpen={() => show({ source: source.id })} />
            ))}
          </Table>
        )}
      </LoadedList>
      <Section
        title="Watches"
        description="Each expects an event, and speaks up when none comes."
        actions={addWatch}
        className="mt-8"
      >
        <Loaded resource={watches}>
          {({ items }) => (
            <div className="space-y-3">
              <NobodyTold watches={items} />
              <WatchTable watches={items.filter(({ id }) => !jobs.includes(id))} />
            </div>
          )}
        </Loaded>
      </Section>
      {isAdmin && open.add === "watch" && <WatchForm onClose={close} />}
      {isAdmin && (open.add === "source" || open.add === "job") && (
        <SourceForm
          start={{ kind: open.add === "job" ? "ping" : "generic" }}
          onSaved={({ id }) => setOpen({ source: id })}
          onClose={close}
        />
      )}
      {open.source && <SourcePanel key={open.source} id={open.source} onClose={close} />}
    </>
  );
}

function SourceRow({ source, onOpen }: { source: Source; onOpen(): void }): ReactNode {
  const { name, kind, targets, counts, last_heard_at, watch } = source;
  const label = useKind(kind)?.label;
  const runs = runsInWords(watch?.job?.run_seconds);
  return (
    <Row id={watch ? `watch-${watch.id}` : undefined}>
      <Td head="Source" wide className="space-x-2">
        <RowButton onClick={onOpen}>{name}</RowButton>
        <span className="text-faint">{watch ? `A job, ${scheduleInWords(watch)}` : label}</span>
        {source.managed && <Badge tone="info">Managed</Badge>}
      </Td>
      <Td head="State">
        <SourceState source={source} />
        {runs && <p className="text-xs text-faint">Took {runs}</p>}
      </Td>
      <Td label="Goes to" className="text-muted wrap-anywhere">
        {targets.join(", ") || <span className="text-warn">Nobody yet</span>}
        {targets.length > 0 && source.told === "no" && <p className="text-xs text-warn">Bad news reaches nobody</p>}
      </Td>
      <Td label="Events" column="text-right" className="tabular-nums">
        {formatCount(counts.accepted)}
      </Td>
      <Td label="Refused" column="text-right" className="tabular-nums">
        {formatCount(counts.refused)}
      </Td>
      <TimeTd label="Last heard" column="text-right" time={last_heard_at} none="Never" />
    </Row>
  );
}
