"use client";

import { MailCheck, RotateCw } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent } from "react";
import { useApi } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { FilterBar } from "@/components/lists/filter-bar";
import { DEAD_LETTER_FILTERS, type Filters, type FilterValues, useFilters } from "@/components/lists/filters";
import { PagedList } from "@/components/lists/paged-list";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { PageHeader, Section } from "@/components/ui/layout";
import { EmptyState, LoadedList } from "@/components/ui/states";
import { Row, RowButton, Table, Td, TimeTd } from "@/components/ui/table";
import { formatCount } from "@/lib/base/counts";
import { CATEGORY_LABELS } from "@/lib/events/delivery";
import type { DeadLetterGroup } from "@/lib/history/deliveries/schemas";
import { BulkDialog } from "./bulk";
import { DeliveryPanel } from "./delivery-panel";
import { DeliveryTable } from "./delivery-table";

const DEAD = { state: "dead_letter" };

export function DeadLettersPage(): ReactNode {
  const filters = useFilters(DEAD_LETTER_FILTERS);
  const groups = useApi("GET /api/dead-letters", { live: true });

  const filter = { ...filters.values, ...DEAD };
  const filtered = Object.keys(filters.values).length > 0;
  const what = filtered ? "all that match the filters" : "every dead letter";
  const replayEverything = (groups.data?.items.length ?? 0) > 1 && (
    <Button icon={RotateCw} needs="operator" dialog={<BulkDialog kind="replay" choice={{ filter }} what={what} />}>
      {filtered ? "Replay what matches" : "Replay everything"}
    </Button>
  );
  const empty = (
    <EmptyState icon={MailCheck} title="No dead letters">
      A delivery that cannot be made is kept here, with its cause, until you replay or discard it.
    </EmptyState>
  );
  return (
    <>
      <PageHeader
        title="Dead letters"
        description="Deliveries that were given up on. Mend the cause, then replay them."
        actions={replayEverything}
      />
      <LoadedList resource={groups} empty={empty}>
        {(items) => (
          <>
            <DeadLetterGroups groups={items} filters={filters} />
            <Section title="One by one" className="mt-8">
              <FilterBar filters={filters} of="deliveries" />
              <PagedList route="GET /api/deliveries" filters={filters} fixed={DEAD} empty={empty}>
                {(deliveries) => <DeliveryTable deliveries={deliveries} filter={filter} without="state" />}
              </PagedList>
            </Section>
          </>
        )}
      </LoadedList>
      <DeliveryPanel />
    </>
  );
}

const NO_GROUP = { target: null, category: null, cause: null };

/** Dead letters by target and cause. Choosing a group narrows the list below to it. */
function DeadLetterGroups({ groups, filters }: { groups: DeadLetterGroup[]; filters: Filters }): ReactNode {
  const matchingOf = useMatching(groups, filters);
  // By name, so that a group stays where it is while the counts change.
  const sorted = groups.toSorted(
    (a, b) => a.target_name.localeCompare(b.target_name) || keyOf(a).localeCompare(keyOf(b)),
  );

  return (
    <Table label="Dead letters by target and cause" few={8}>
      {sorted.map((group) => (
        <GroupRow key={keyOf(group)} group={group} matching={matchingOf(group)} filters={filters} />
      ))}
    </Table>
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

interface GroupProps {
  group: DeadLetterGroup;
  matching: Matching;
  filters: Filters;
}

function GroupRow({ group, matching, filters }: GroupProps): ReactNode {
  const canAct = useCan("operator");
  const { target_id: target, target_name, category, explanation } = group;
  const { cause } = group.filter;
  const { target: onTarget, category: onCategory, cause: onCause } = filters.values;
  const chosen = onTarget === target && onCategory === category && onCause === cause;
  const filter = { ...narrowingOf(filters), ...group.filter };
  const what = `${matching !== group ? "what the filters match of " : ""}this group for ${target_name}`;
  const ask = (kind: "replay" | "discard") => <BulkDialog kind={kind} choice={{ filter }} what={what} />;
  const toggle = () => filters.set(chosen ? NO_GROUP : { target, category, cause: cause ?? null });
  return (
    <Row selected={chosen} className="*:align-top">
      <Td head="Target" wide className="max-md:flex max-md:justify-between max-md:gap-3 md:min-w-40">
        <RowButton aria-pressed={chosen} onClick={toggle}>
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
      <Td head="Cause" wide>
        <p>{explanation.cause}</p>
        <p className="text-muted">{explanation.next_step}</p>
      </Td>
      <Td label="Count" column="text-right" className="font-medium tabular-nums">
        {matching === undefined ? "…" : formatCount(matching?.count ?? 0)}
        {matching !== group && (
          <span className="font-normal whitespace-nowrap text-faint"> of {formatCount(group.count)}</span>
        )}
      </Td>
      <TimeTd label="First" column="md:max-xl:hidden" time={matching?.first_at} />
      <TimeTd label="Last" time={matching?.last_at} />
      {canAct && (
        <Td wide column="md:w-0">
          <div className="flex gap-1.5 max-md:mt-1 md:flex-row-reverse">
            <Button icon={RotateCw} size="sm" disabled={matching === null} aria-keyshortcuts="r" dialog={ask("replay")}>
              Replay all
            </Button>
            <Button variant="ghost" size="sm" disabled={matching === null} dialog={ask("discard")}>
              Discard
            </Button>
          </div>
        </Td>
      )}
    </Row>
  );
}
