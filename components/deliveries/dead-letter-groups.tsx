"use client";

import { RotateCw } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { useApi } from "@/components/api/use-api";
import type { Filters, FilterValues } from "@/components/lists/filters";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Row, RowButton, Table, Td, Th } from "@/components/ui/table";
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
  const matchingOf = useMatching(groups, props.filters);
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
          <GroupRow key={keyOf(group)} group={group} matching={matchingOf(group)} {...props} />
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

/** A row names its own target and cause. The page's other filters narrow what it counts, and what its buttons take. */
function narrowingOf({ values: { target, category, cause, ...others } }: Filters): Omit<FilterValues, "category"> {
  return others;
}

/** The part of a group that the filters match: null for none, and undefined while that is being counted. */
function useMatching(groups: DeadLetterGroup[], filters: Filters): (group: DeadLetterGroup) => Matching {
  const query = narrowingOf(filters);
  const isNarrowed = Object.keys(query).length > 0;
  const { data, reload } = useApi("GET /api/dead-letters", isNarrowed ? { query } : null);
  // This count reads each dead letter, so it is repeated only when they have changed.
  const recount = useEffectEvent((_changed: string) => data && reload());
  const counts = groups.map(({ count }) => count).join();
  useEffect(() => void recount(counts), [counts]);
  return (group) => (isNarrowed ? data && (data.items.find((one) => keyOf(one) === keyOf(group)) ?? null) : group);
}

type Matching = DeadLetterGroup | null | undefined;

function keyOf({ target_id, category, filter }: DeadLetterGroup): string {
  return `${target_id} ${category} ${filter.cause}`;
}

function GroupRow({
  group,
  matching,
  filters,
  onBulk,
}: Props & { group: DeadLetterGroup; matching: Matching }): ReactNode {
  const { target_id: target, target_name, category, explanation } = group;
  const { cause } = group.filter;
  const { target: onTarget, category: onCategory, cause: onCause } = filters.values;
  const chosen = onTarget === target && onCategory === category && onCause === cause;
  const bulk = {
    choice: { filter: { ...narrowingOf(filters), ...group.filter } },
    what: `${matching !== group ? "what the filters match of " : ""}this group for ${target_name}`,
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
          {group.target_scope_label && (
            <span className="text-xs/5 text-faint wrap-anywhere">{group.target_scope_label}</span>
          )}
          {group.target_removed && category !== "target_removed" && <Badge>Removed</Badge>}
        </p>
      </Td>
      <Td wide>
        <p>{explanation.cause}</p>
        <p className="text-muted">{explanation.next_step}</p>
      </Td>
      <Td label="Count" className="text-right font-medium tabular-nums">
        {matching === undefined ? "…" : formatCount(matching?.count ?? 0)}
        {matching !== group && (
          <span className="font-normal whitespace-nowrap text-faint"> of {formatCount(group.count)}</span>
        )}
      </Td>
      <Td label="First" className="text-muted md:max-xl:hidden">
        {matching && <RelativeTime time={matching.first_at} />}
      </Td>
      <Td label="Last" className="text-muted">
        {matching && <RelativeTime time={matching.last_at} />}
      </Td>
      {onBulk && (
        <Td wide>
          <div className="flex gap-1.5 max-md:mt-1 md:flex-row-reverse">
            <Button
              size="sm"
              disabled={matching === null}
              aria-keyshortcuts="r"
              onClick={() => onBulk({ kind: "replay", ...bulk })}
            >
              <RotateCw />
              Replay all
            </Button>
            <Button
              variant="ghost"
              size="sm"
              disabled={matching === null}
              onClick={() => onBulk({ kind: "discard", ...bulk })}
            >
              Discard
            </Button>
          </div>
        </Td>
      )}
    </Row>
  );
}
