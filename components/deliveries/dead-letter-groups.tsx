"use client";

import { RotateCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useApi } from "@/components/api/use-api";
import type { Filters } from "@/components/lists/filters";
import { Row, RowButton } from "@/components/lists/row";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Table, Td, Th } from "@/components/ui/table";
import { RelativeTime } from "@/components/ui/time";
import { formatCount } from "@/lib/base/counts";
import type { DeadLetterGroup } from "@/lib/history/deliveries/schemas";
import type { Bulk } from "./bulk";
import { CATEGORY_LABELS } from "./wording";

const AT_FIRST = 8;

interface Props {
  filters: Filters;
  /** Null for those who may not replay. */
  onBulk: ((bulk: Bulk) => void) | null;
}

/** Dead letters by target and cause. Choosing a group narrows the list below to it. */
export function DeadLetterGroups({ groups, ...props }: Props & { groups: DeadLetterGroup[] }): ReactNode {
  const [showAll, setShowAll] = useState(false);
  // By name, so that a group stays where it is while the counts change.
  const sorted = groups.toSorted(
    (a, b) => a.target_name.localeCompare(b.target_name) || keyOf(a).localeCompare(keyOf(b)),
  );
  const head = (
    <>
      <Th>Target</Th>
      <Th>Cause</Th>
      <Th className="text-right">Count</Th>
      <Th className="max-xl:hidden">First</Th>
      <Th>Last</Th>
      {props.onBulk && (
        <Th className="w-0">
          <span className="sr-only">Actions</span>
        </Th>
      )}
    </>
  );
  return (
    <>
      <Table label="Dead letters by target and cause" head={head}>
        {sorted.slice(0, showAll ? undefined : AT_FIRST).map((group) => (
          <GroupRow
            key={keyOf(group)}
            group={group}
            namesake={groups.some(
              (other) => other.target_name === group.target_name && other.target_id !== group.target_id,
            )}
            {...props}
          />
        ))}
      </Table>
      {!showAll && groups.length > AT_FIRST && (
        <Button size="sm" className="mt-3" onClick={() => setShowAll(true)}>
          Show all {formatCount(groups.length)} groups
        </Button>
      )}
    </>
  );
}

function keyOf({ target_id, category, filter }: DeadLetterGroup): string {
  return `${target_id} ${category} ${filter.cause}`;
}

/** Tells apart targets that share a name. */
function ScopeOf({ target }: { target: string }): ReactNode {
  const lane = useApi("GET /api/targets/{id}", { params: { id: target } }).data;
  return <span className="text-xs/5 text-faint wrap-anywhere">{lane?.scope_label}</span>;
}

function GroupRow({
  group,
  namesake,
  filters,
  onBulk,
}: Props & { group: DeadLetterGroup; namesake: boolean }): ReactNode {
  const { target_id: target, target_name, category, explanation } = group;
  const { cause } = group.filter;
  const { target: onTarget, category: onCategory, cause: onCause, ...narrowing } = filters.values;
  const chosen = onTarget === target && onCategory === category && onCause === cause;
  // The row names its own target and cause. The page's other filters narrow what its buttons take.
  const bulk = {
    choice: { filter: { ...narrowing, ...group.filter } },
    what: `${Object.keys(narrowing).length > 0 ? "what the filters match of " : ""}this group for ${target_name}`,
  };
  return (
    <Row selected={chosen} className="*:align-top">
      <Td wide className="max-md:flex max-md:justify-between max-md:gap-3 md:min-w-40">
        <RowButton
          aria-pressed={chosen}
          onClick={() =>
            filters.set(
              chosen ? { target: null, category: null, cause: null } : { target, category, cause: cause ?? null },
            )
          }
        >
          {target_name}
        </RowButton>
        <p className="flex flex-wrap gap-x-2 gap-y-1 max-md:justify-end md:mt-0.5">
          <Badge tone="bad">{CATEGORY_LABELS[category]}</Badge>
          {namesake && <ScopeOf target={target} />}
          {group.target_removed && category !== "target_removed" && <Badge>Removed</Badge>}
        </p>
      </Td>
      <Td wide>
        <p>{explanation.cause}</p>
        <p className="text-muted">{explanation.next_step}</p>
      </Td>
      <Td label="Count" className="text-right font-medium tabular-nums">
        {formatCount(group.count)}
      </Td>
      <Td label="First" className="text-muted md:max-xl:hidden">
        <RelativeTime time={group.first_at} />
      </Td>
      <Td label="Last" className="text-muted">
        <RelativeTime time={group.last_at} />
      </Td>
      {onBulk && (
        <Td wide>
          <div className="flex gap-1.5 max-md:mt-1 md:flex-row-reverse">
            <Button size="sm" aria-keyshortcuts="r" onClick={() => onBulk({ kind: "replay", ...bulk })}>
              <RotateCw />
              Replay all
            </Button>
            <Button variant="ghost" size="sm" onClick={() => onBulk({ kind: "discard", ...bulk })}>
              Discard
            </Button>
          </div>
        </Td>
      )}
    </Row>
  );
}
