"use client";

import { AlarmClock, Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { Resource } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { useNamedScopes } from "@/components/config/scope-select";
import { scopeName } from "@/components/config/scopes";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Section } from "@/components/ui/layout";
import { EmptyState, Loaded } from "@/components/ui/states";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { RelativeTime } from "@/components/ui/time";
import type { Page } from "@/lib/base/paging";
import { scheduleInWords } from "@/lib/events/schedule";
import type { WatchView } from "@/lib/health/watches/read";
import { NobodyTold, WatchMenu, WatchNotes, WatchState } from "./quiet-watches";
import { WatchForm } from "./watch-form";

interface Props {
  watches: Resource<Page<WatchView>>;
  /** The ids of those that have their row among the sources. */
  jobs: unknown[];
  isAdding: boolean;
  onAdd(): void;
  onAdded(): void;
}

export function Watches({ watches, jobs, isAdding, onAdd, onAdded }: Props): ReactNode {
  const isAdmin = useCan("admin");
  const add = isAdmin && (
    <Button onClick={onAdd}>
      <Plus /> Add a watch
    </Button>
  );
  return (
    <Section
      title="Watches"
      description="Each expects an event, and speaks up when none comes."
      actions={add}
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
      {isAdmin && isAdding && <WatchForm onClose={onAdded} />}
    </Section>
  );
}

function WatchTable({ watches }: { watches: WatchView[] }): ReactNode {
  const scopes = useNamedScopes();
  const named = (scope: string) => scopes.filter((one) => one.scope === scope).map(scopeName)[0] ?? scope;
  const missedFirst = watches.toSorted(
    (one, other) => Number(other.state === "missed") - Number(one.state === "missed"),
  );
  if (watches.length === 0) {
    return (
      <EmptyState icon={AlarmClock} title="No watches yet">
        A program that has died sends no failure. A watch notices the silence. A job with a schedule needs no other.
      </EmptyState>
    );
  }
  const head = (
    <>
      <Th>Watch</Th>
      <Th>State</Th>
      <Th>Expects</Th>
      <Th className="text-right">Last seen</Th>
      <Th className="text-right">Due</Th>
      <Th className="w-10">
        <span className="sr-only">Actions</span>
      </Th>
    </>
  );
  return (
    <Table label="Watches" head={head}>
      {missedFirst.map((watch) => (
        <Tr key={watch.id} id={`watch-${watch.id}`}>
          <Td className="space-x-2">
            <span className="font-medium wrap-anywhere">{watch.name}</span>
            {watch.managed && <Badge tone="info">Managed</Badge>}
            {watch.level === "urgent" && <Badge>Urgent</Badge>}
          </Td>
          <Td>
            <WatchState watch={watch} />
          </Td>
          <Td wide className="text-muted wrap-anywhere">
            {watch.events.join(" or ")} {watch.scope && `of ${named(watch.scope)}`} {scheduleInWords(watch)}
            <WatchNotes watch={watch} />
          </Td>
          <Td label="Last seen" className="text-right text-muted">
            {watch.last_seen_at ? <RelativeTime time={watch.last_seen_at} /> : "Never"}
          </Td>
          <Td label="Due" className="text-right text-muted">
            {watch.due_at && <RelativeTime time={watch.due_at} />}
          </Td>
          <Td className="text-right max-md:ml-auto md:py-1.5">
            <WatchMenu watch={watch} />
          </Td>
        </Tr>
      ))}
    </Table>
  );
}
