import { SearchX } from "lucide-react";
import { parseAsInteger, parseAsString, useQueryStates } from "nuqs";
import type { ComponentProps, ReactNode } from "react";
import { useApi, useEventTypes } from "@/components/api/use-api";
import { CONFIG_REFRESH_MS, kindOf } from "@/components/config/scopes";
import { SearchBox } from "@/components/lists/search-box";
import { Badge, State, type Tone } from "@/components/ui/badge";
import { Button, Link } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { Select } from "@/components/ui/field";
import { withQuery } from "@/components/ui/href";
import { EmptyState, Loaded, Notice } from "@/components/ui/states";
import { Table, Td, Tr } from "@/components/ui/table";
import { formatCount, plural } from "@/lib/base/counts";
import { pairScope } from "@/lib/events/scope";
import type { Coverage, CoverageCell, CoverageRow } from "@/lib/health/coverage";

const PAGE = 50;
const PARAMETERS = {
  q: parseAsString.withDefault(""),
  type: parseAsString.withDefault("deletion.blocked"),
  from: parseAsInteger.withDefault(0),
};

/** Every pair against every target. `withoutPairs` takes its place until there is a pair. */
export function AllPairs({ withoutPairs }: { withoutPairs: ReactNode }): ReactNode {
  const [{ q, type, from }, set] = useQueryStates(PARAMETERS);
  const resource = useApi("GET /api/webhooks/coverage", {
    query: { event: type, q: q || undefined, limit: PAGE, cursor: from > 0 ? String(from) : undefined },
    live: CONFIG_REFRESH_MS,
    keepPrevious: true,
  });
  const showFrom = (start: number) => set({ from: Math.max(start, 0) }, { scroll: true });
  return (
    <Loaded resource={resource}>
      {(coverage) => {
        const { items, matched, told, next_cursor } = coverage;
        if (told.no + told.perhaps + told.yes === 0) return withoutPairs;
        return (
          <div className="space-y-3">
            <Verdict told={told} />
            <div className="flex flex-wrap justify-between gap-2">
              <SearchBox label="Search pairs" value={q} onChange={(text) => set({ q: text, from: 0 })} />
              <EventTypeSelect value={type} onValueChange={(chosen) => set({ type: chosen })} />
            </div>
            {items.length > 0 ? (
              <CoverageTable coverage={coverage} />
            ) : (
              <EmptyState icon={SearchX} title="No pair matches" />
            )}
            {(from > 0 || next_cursor) && (
              <div className="flex items-center justify-end gap-2">
                <span className="mr-auto text-muted">
                  {items.length > 0 &&
                    `${formatCount(from + 1)} to ${formatCount(from + items.length)} of ${formatCount(matched)}`}
                </span>
                <Button disabled={from <= 0} onClick={() => showFrom(Math.min(from, matched) - PAGE)}>
                  Previous
                </Button>
                <Button disabled={!next_cursor} onClick={() => showFrom(from + PAGE)}>
                  Next
                </Button>
              </div>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}

export function EventTypeSelect({ options = [], ...select }: ComponentProps<typeof Select<string>>): ReactNode {
  const all = [...options, ...useEventTypes()];
  return <Select aria-label="Event type" className="w-60 max-md:w-full" options={all} {...select} />;
}

function Verdict({ told: { no, perhaps, yes } }: Pick<Coverage, "told">): ReactNode {
  const everywhere = yes > 1 ? `all ${plural(yes, "pair")}` : "the one pair";
  if (no + perhaps === 0) return <p role="status">Someone would be told of a blocked deletion in {everywhere}.</p>;
  const sentences = [
    no > 0 &&
      `Nobody would be told of a blocked deletion in ${formatCount(no)} of ${plural(no + perhaps + yes, "pair")}.`,
    perhaps > 0 &&
      `In ${plural(perhaps, "pair")}, a blocked deletion would go only to targets that are down, paused, muted, delayed or have a condition.`,
  ];
  return <Notice tone={no > 0 ? "bad" : "warn"}>{sentences.filter(Boolean).join(" ")}</Notice>;
}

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

function CoverageTable({ coverage: { items, names, event } }: { coverage: Coverage }): ReactNode {
  const columns = names.length > MOST_COLUMNS ? names.slice(0, MOST_COLUMNS - 1) : names;
  const hasOthers = columns.length < names.length;
  const headOf = (name: string) => (
    <p title={name} className="truncate">
      {name}
    </p>
  );
  return (
    <Table label="Pairs against targets" className="md:[&>table]:min-w-3xl md:[&>table]:table-fixed">
      {items.map((row) => (
        <Tr
          key={row.uid}
          data-row
          className={cn("align-top", row.told === "no" && "shadow-[inset_3px_0_var(--color-bad-mark)]")}
        >
          <Td wide head="Pair" column="md:w-1/5">
            <PairName row={row} event={event} />
          </Td>
          {columns.map((name) => (
            <Td wide key={name} head={headOf(name)}>
              {row.targets.map((cell) => cell.name === name && <Cell key={name} cell={cell} />)}
            </Td>
          ))}
          {hasOthers && (
            <Td wide head="Other targets" className="space-y-1.5">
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
      <Link data-row-link href={href} className="font-medium wrap-anywhere hover:underline">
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
