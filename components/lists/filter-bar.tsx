import { ListFilter, X } from "lucide-react";
import { Popover } from "radix-ui";
import type { ReactNode } from "react";
import { useClock } from "@/components/api/clock";
import { useAll, useEventTypes } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { laneName } from "@/components/deliveries/wording";
import { LEVEL_LOOKS } from "@/components/events/message-card";
import { Button } from "@/components/ui/button";
import { SelectField, TextField } from "@/components/ui/field";
import { formatExactTime } from "@/components/ui/format";
import { Segmented } from "@/components/ui/tabs";
import { CATEGORY_LABELS } from "@/lib/events/delivery";
import type { FilterName, Filters } from "./filters";
import { SearchBox } from "./search-box";

/** What the search box finds. Only operators may read events' data. */
const SEARCHES = {
  events: { viewer: "Search ids, types and pairs", operator: "Search titles, data, ids, pairs" },
  deliveries: { viewer: "Search ids, types, pairs, targets", operator: "Search titles, data, ids, targets" },
};

interface Props {
  filters: Filters;
  of: keyof typeof SEARCHES;
  /** The list's main switch, such as its states. Its option `all` stands for no filter. */
  main?: { name: FilterName; label: string; options: Record<string, string> };
}

export function FilterBar({ filters, of, main }: Props): ReactNode {
  const search = SEARCHES[of][useCan("operator") ? "operator" : "viewer"];
  const fields = FILTER_FIELDS.filter(({ name }) => filters.names.includes(name));
  const inForce = fields.filter(({ name }) => filters.values[name]);
  return (
    <div className="mb-3 space-y-2">
      <div className="flex flex-wrap items-center gap-2">
        <SearchBox label={search} value={filters.values.q ?? ""} onChange={(q) => filters.set({ q })} />
        <Popover.Root>
          <Popover.Trigger asChild>
            <Button icon={ListFilter}> Filter</Button>
          </Popover.Trigger>
          <Popover.Portal>
            <Popover.Content
              aria-label="Filters"
              align="start"
              sideOffset={4}
              collisionPadding={16}
              className="z-40 grid max-h-(--radix-popover-content-available-height) w-[min(30rem,100vw-2rem)] gap-3 overflow-y-auto rounded-lg border bg-raised p-4 shadow-overlay sm:grid-cols-2"
            >
              {fields.map((field) => (
                <FilterField key={field.name} {...field} filters={filters} />
              ))}
            </Popover.Content>
          </Popover.Portal>
        </Popover.Root>
        {main && (
          <div className="flex max-w-full max-sm:w-full max-sm:*:w-full md:ml-auto">
            <Segmented
              {...main}
              value={filters.values[main.name] ?? "all"}
              onChange={(chosen) => filters.set({ [main.name]: chosen === "all" ? null : chosen })}
            />
          </div>
        )}
      </div>
      {inForce.length > 0 && (
        <div className="flex flex-wrap items-center gap-1.5">
          {inForce.map((field) => (
            <FilterChip key={field.name} {...field} filters={filters} />
          ))}
          <Button variant="ghost" size="sm" onClick={filters.clear}>
            Clear
          </Button>
        </div>
      )}
    </div>
  );
}

interface FilterSpec {
  name: FilterName;
  label: string;
  isTime?: true;
}

const FILTER_FIELDS: FilterSpec[] = [
  { name: "target", label: "Target" },
  { name: "category", label: "Cause" },
  { name: "cause", label: "Status or error code" },
  { name: "event", label: "Event type" },
  { name: "level", label: "Level" },
  { name: "event_id", label: "Event id" },
  { name: "pair", label: "Pair" },
  { name: "account", label: "Account" },
  { name: "since", label: "From", isTime: true },
  { name: "until", label: "Until", isTime: true },
  { name: "finished_since", label: "Ended from", isTime: true },
  { name: "finished_until", label: "Ended until", isTime: true },
];

const LEVELS = Object.entries(LEVEL_LOOKS).map(([level, [, label]]) => [level, label] as const);

/** For each filter that is chosen from a list, the values and their labels. */
function useChoices(): Partial<Record<FilterName, (readonly [string, string])[]>> {
  const lanes = useAll("GET /api/targets", { removed: true });
  return {
    target: lanes.map((lane) => [lane.id, laneName(lane) + (lane.removed ? ", removed" : "")]),
    category: Object.entries(CATEGORY_LABELS),
    event: useEventTypes().map((type) => [type, type]),
    level: [...LEVELS, ["problem,urgent", "Problem or urgent"]],
    pair: useAll("GET /api/pairs").map(({ uid, title }) => [uid, title]),
    account: useAll("GET /api/accounts").map(({ provider, email }) => [
      `${provider}:${email}`,
      `${email} (${provider})`,
    ]),
  };
}

interface FilterProps extends FilterSpec {
  filters: Filters;
}

function FilterField({ name, label, isTime, filters }: FilterProps): ReactNode {
  const value = filters.values[name] ?? "";
  const set = (next: string) => filters.set({ [name]: next });
  const choices = useChoices()[name]?.toSorted(([, a], [, b]) => a.localeCompare(b));
  if (choices)
    return <SelectField label={label} value={value} options={[["", "Any"], ...choices]} onValueChange={set} />;
  if (!isTime) return <TextField label={label} value={value} onChange={({ target }) => set(target.value.trim())} />;
  return (
    <TextField
      label={label}
      type="datetime-local"
      max="9999-12-31T23:59"
      defaultValue={asLocalInput(value)}
      onChange={({ target }) => set(asMinute(target.value))}
    />
  );
}

/** A filter that is in force, with its value as a person would say it. A press removes it. */
function FilterChip({ name, label, isTime, filters }: FilterProps): ReactNode {
  const value = filters.values[name] ?? "";
  const words = new Map(useChoices()[name]).get(value) ?? value;
  return (
    <Button size="sm" className="max-w-full font-normal" onClick={() => filters.set({ [name]: null })}>
      <span className="sr-only">Remove the filter</span>
      <span className="text-faint">{label}</span>
      <span className="truncate font-medium">{isTime ? <ExactTime time={value} /> : words}</span>
      <X className="text-faint" />
    </Button>
  );
}

function ExactTime({ time }: { time: string }): ReactNode {
  return useClock(() => formatExactTime(time), "");
}

/** Without seconds, so that "until" takes in the whole minute. */
function asMinute(localInput: string): string {
  return new Date(localInput).toJSON()?.replace(/:[^:]*$/, "Z") ?? "";
}

function asLocalInput(time: string): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 16) ?? "";
}
