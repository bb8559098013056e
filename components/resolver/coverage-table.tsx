"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import { kindOf } from "@/components/config/scopes";
import { Badge, State, type Tone } from "@/components/ui/badge";
import { cn } from "@/components/ui/cn";
import { withQuery } from "@/components/ui/href";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { pairScope } from "@/lib/events/scope";
import type { Coverage, CoverageCell, CoverageRow } from "@/lib/health/coverage";

/** The rest share the last column: a thousand pairs may each have a target of their own. */
const MOST_COLUMNS = 6;

export const STATES: Record<CoverageCell["state"], [string, Tone]> = {
  gets: ["Gets it", "good"],
  conditional: ["Perhaps", "info"],
  paused: ["Paused", "warn"],
  delayed: ["Later", "info"],
  muted: ["Muted", "warn"],
  down: ["Down", "bad"],
  incomplete: ["Lacks a secret", "bad"],
  stopped: ["Stopped", "bad"],
  disabled: ["Disabled", "neutral"],
  passed_over: ["Not this event", "neutral"],
  off: ["Off", "neutral"],
};

const ALARMS = { no: ["Nobody is told", "bad"], perhaps: ["Perhaps nobody is told", "warn"] } as const;

export function CoverageTable({ coverage: { items, names, event } }: { coverage: Coverage }): ReactNode {
  const columns = names.length > MOST_COLUMNS ? names.slice(0, MOST_COLUMNS - 1) : names;
  const hasOthers = columns.length < names.length;
  const head = (
    <>
      <Th className="w-1/5">Pair</Th>
      {columns.map((name) => (
        <Th key={name} className="truncate" title={name}>
          {name}
        </Th>
      ))}
      {hasOthers && <Th>Other targets</Th>}
    </>
  );
  return (
    <Table label="Pairs against targets" head={head} className="md:[&>table]:min-w-3xl md:[&>table]:table-fixed">
      {items.map((row) => (
        <Tr
          key={row.uid}
          data-row
          className={cn("align-top", row.told === "no" && "shadow-[inset_3px_0_var(--color-bad-mark)]")}
        >
          <Td wide>
            <PairName row={row} event={event} />
          </Td>
          {columns.map((name) => (
            <Td wide key={name}>
              {row.targets.map((cell) => cell.name === name && <Cell key={name} cell={cell} />)}
            </Td>
          ))}
          {hasOthers && (
            <Td wide className="space-y-1.5">
              {row.targets.map((cell) => !columns.includes(cell.name) && <Cell key={cell.name} cell={cell} named />)}
            </Td>
          )}
        </Tr>
      ))}
    </Table>
  );
}

function PairName({ row: { uid, label, account, told }, event }: { row: CoverageRow; event: string }): ReactNode {
  const href = withQuery("/resolver", { scope: pairScope(uid), event });
  return (
    <>
      <Link data-row-link href={href} prefetch={false} className="font-medium wrap-anywhere hover:underline">
        {label}
      </Link>
      {account && <p className="truncate text-xs text-faint">{account}</p>}
      {told !== "yes" && (
        <Badge tone={ALARMS[told][1]} className="mt-1 h-auto whitespace-normal py-0.5">
          {ALARMS[told][0]} of a blocked deletion
        </Badge>
      )}
    </>
  );
}

function Cell({ cell, named }: { cell: CoverageCell; named?: boolean }): ReactNode {
  const { name, state, reason, include_paths, overridden_at, health, target_id } = cell;
  const [words, tone] = STATES[state];
  const mayGet = tone !== "neutral";
  const ails = mayGet && (health === "down" || health === "degraded");
  const details = [
    mayGet && `${include_paths ? "with" : "without"} paths`,
    overridden_at && `overridden by the ${kindOf(overridden_at)}`,
    mayGet && !ails && (health === "healthy" ? health : "nothing sent yet"),
  ];
  return (
    <div title={reason ?? undefined} className="max-md:flex max-md:gap-3">
      <p className={cn("shrink-0 truncate text-xs/5 text-muted max-md:w-28", !named && "md:hidden")}>{name}</p>
      <div className="min-w-0">
        <span className="flex flex-wrap items-center gap-x-2">
          <State tone={tone} className={mayGet ? undefined : "text-faint"}>
            {words}
          </State>
          {ails && (
            <Link
              href={`/targets/${target_id}`}
              prefetch={false}
              className={cn("underline", health === "down" ? "text-bad" : "text-warn")}
            >
              {state === "down" ? "see why" : `but is ${health}`}
            </Link>
          )}
        </span>
        <p className="text-xs text-faint">{details.filter(Boolean).join(", ")}</p>
      </div>
    </div>
  );
}
