"use client";

import type { ReactNode } from "react";
import { Badge, State } from "@/components/ui/badge";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { RelativeTime } from "@/components/ui/time";
import { WatchState } from "@/components/watches/quiet-watches";
import { formatCount } from "@/lib/base/counts";
import { scheduleInWords } from "@/lib/events/schedule";
import type { WatchView } from "@/lib/health/watches/read";
import { runsInWords } from "@/server/api/source-words";
import { type Source, useKind, watchesOn } from "./source";

interface Props {
  watches: WatchView[];
  onOpen(id: string): void;
}

export function SourceTable({ sources, ...props }: Props & { sources: Source[] }): ReactNode {
  const head = (
    <>
      <Th>Source</Th>
      <Th>State</Th>
      <Th>Goes to</Th>
      <Th className="text-right">Events</Th>
      <Th className="text-right">Refused</Th>
      <Th className="text-right">Last heard</Th>
    </>
  );
  return (
    <Table label="Sources" head={head}>
      {sources.map((source) => (
        <Row key={source.id} source={source} {...props} />
      ))}
    </Table>
  );
}

function Row({ source, watches, onOpen }: Props & { source: Source }): ReactNode {
  const { id, name, kind, targets, counts, last_heard_at, watch } = source;
  const label = useKind(kind)?.label;
  const runs = runsInWords(watch?.job?.run_seconds);
  return (
    <Tr id={watch ? `watch-${watch.id}` : undefined} className="relative hover:bg-canvas">
      <Td wide className="space-x-2">
        <button
          type="button"
          className="font-medium wrap-anywhere after:absolute after:inset-0"
          onClick={() => onOpen(id)}
        >
          {name}
        </button>
        <span className="text-faint">{watch ? `A job, ${scheduleInWords(watch)}` : label}</span>
        {source.managed && <Badge tone="info">Managed</Badge>}
      </Td>
      <Td>
        <SourceState source={source} watches={watches} />
        {runs && <p className="text-xs text-faint">Took {runs}</p>}
      </Td>
      <Td label="Goes to" className="text-muted wrap-anywhere">
        {targets.join(", ") || <span className="text-warn">Nobody yet</span>}
        {targets.length > 0 && source.told === "no" && <p className="text-xs text-warn">Bad news reaches nobody</p>}
      </Td>
      <Td label="Events" className="text-right tabular-nums">
        {formatCount(counts.accepted)}
      </Td>
      <Td label="Refused" className="text-right tabular-nums">
        {formatCount(counts.refused)}
      </Td>
      <Td label="Last heard" className="text-right text-muted">
        {last_heard_at ? <RelativeTime time={last_heard_at} /> : "Never"}
      </Td>
    </Tr>
  );
}

export function SourceState({ source, watches }: { source: Source; watches: WatchView[] }): ReactNode {
  const { enabled, refusals, last_heard_at, kind, mail_port, watch } = source;
  if (!enabled) return <State>Disabled</State>;
  if (refusals.some(({ last_at }) => last_at > (last_heard_at ?? ""))) return <State tone="bad">Being refused</State>;
  if (!source.key_set) return <State tone="warn">No address</State>;
  if (kind === "mail" && !mail_port) return <State tone="warn">No mail port</State>;
  if (watch?.enabled) return <WatchState watch={watch} />;
  if (watchesOn(source, watches).some(({ state }) => state === "missed")) return <State tone="bad">Gone quiet</State>;
  return last_heard_at ? <State tone="good">Heard from</State> : <State>Waiting</State>;
}
