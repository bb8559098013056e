import { ListFilter, X } from "lucide-react";
import { Popover } from "radix-ui";
import type { ReactNode } from "react";
import { useClock } from "@/components/api/clock";
import { useAll, useEventTypes } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { laneName } from "@/components/deliveries/wording";
import { LEVEL_LOOKS } from "@/components/events/message-card";
import { Button } from "@/components/ui/button";
import { Field, Input, Select } from "@/components/ui/field";
import { formatExactTime } from "@/components/ui/format";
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
  /** The list's main switch, such as its states. */
  children?: ReactNode;
}

export function FilterBar({ filters, of, children }: Props): ReactNode {
  const search = SEARCHES[of][useCan("operator") ? "operator" : "viewer"];
  const fields = FILTER_FIELDS.filter(({ name }) => filters.names.includes(name));
  const inForce = fields.filter(({ name }) => filters.values[name]);
  return (
    <div className="mb-3 space-y-2">
      <div className="flex flex-wrap items-center gap-2">
        <SearchBox label={search} value={filters.values.q ?? ""} onChange={(q) => filters.set({ q })} />
        <Popover.Root>
          <Popover.Trigger asChild>
            <Button>
              <ListFilter />
              Filter
            </Button>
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
                <FilterField key={field.name} field={field} filters={filters} />
              ))}
            </Popover.Content>
          </Popover.Portal>
        </Popover.Root>
        {children && <div className="flex max-w-full max-sm:w-full max-sm:*:w-full md:ml-auto">{children}</div>}
      </div>
      {inForce.length > 0 && (
        <div className="flex flex-wrap items-center gap-1.5">
          {inForce.map((field) => (
            <FilterChip key={field.name} field={field} filters={filters} />
          ))}
          <Button variant="ghost" size="sm" onClick={filters.clear}>
            Clear
          </Button>
        </div>
      )}
    </div>
  );
}

/** A value and its label. */
type Option = [string, string];

interface FilterSpec {
  name: FilterName;
  label: string;
  /** What it takes: a text, a time, or one of the options that a hook gives. */
  kind: "text" | "time" | (() => Option[]);
}

const LEVELS: Option[] = [
  ...Object.entries(LEVEL_LOOKS).map(([level, [, label]]): Option => [level, label]),
  ["problem,urgent", "Problem or urgent"],
];

function useTargetOptions(): Option[] {
  const lanes = useAll("GET /api/targets", { removed: true });
  return lanes.map((lane) => [lane.id, laneName(lane) + (lane.removed ? ", removed" : "")]);
}

function usePairOptions(): Option[] {
  return useAll("GET /api/pairs").map(({ uid, title }) => [uid, title]);
}

function useAccountOptions(): Option[] {
  return useAll("GET /api/accounts").map(({ provider, email }) => [`${provider}:${email}`, `${email} (${provider})`]);
}

function useTypeOptions(): Option[] {
  return useEventTypes().map((type) => [type, type]);
}

const FILTER_FIELDS: FilterSpec[] = [
  { name: "target", label: "Target", kind: useTargetOptions },
  { name: "category", label: "Cause", kind: () => Object.entries(CATEGORY_LABELS) },
  { name: "cause", label: "Status or error code", kind: "text" },
  { name: "event", label: "Event type", kind: useTypeOptions },
  { name: "level", label: "Level", kind: () => LEVELS },
  { name: "event_id", label: "Event id", kind: "text" },
  { name: "pair", label: "Pair", kind: usePairOptions },
  { name: "account", label: "Account", kind: useAccountOptions },
  { name: "since", label: "From", kind: "time" },
  { name: "until", label: "Until", kind: "time" },
  { name: "finished_since", label: "Ended from", kind: "time" },
  { name: "finished_until", label: "Ended until", kind: "time" },
];

interface FilterProps {
  field: FilterSpec;
  filters: Filters;
}

function FilterField({ field: { name, label, kind }, filters }: FilterProps): ReactNode {
  const value = filters.values[name] ?? "";
  const set = (next: string) => filters.set({ [name]: next });
  const options = new Map(useOptions(kind).toSorted(([, a], [, b]) => a.localeCompare(b)));
  if (value && !options.has(value)) options.set(value, value);
  return (
    <Field label={label}>
      {kind === "text" && <Input value={value} onChange={(event) => set(event.target.value.trim())} />}
      {kind === "time" && (
        <Input
          type="datetime-local"
          max="9999-12-31T23:59"
          defaultValue={asLocalInput(value)}
          onChange={(event) => set(asMinute(event.target.value))}
        />
      )}
      {typeof kind === "function" && (
        <Select value={value} options={[["", "Any"], ...options]} onChange={(event) => set(event.target.value)} />
      )}
    </Field>
  );
}

/** A filter that is in force, with its value as a person would say it. A press removes it. */
function FilterChip({ field: { name, label, kind }, filters }: FilterProps): ReactNode {
  const value = filters.values[name] ?? "";
  const words = new Map(useOptions(kind)).get(value) ?? value;
  return (
    <Button size="sm" className="max-w-full font-normal" onClick={() => filters.set({ [name]: null })}>
      <span className="sr-only">Remove the filter</span>
      <span className="text-faint">{label}</span>
      <span className="truncate font-medium">{kind === "time" ? <ExactTime time={value} /> : words}</span>
      <X className="text-faint" />
    </Button>
  );
}

/** A field's kind never changes, so each render calls the same hooks. */
function useOptions(kind: FilterSpec["kind"]): Option[] {
  return typeof kind === "function" ? kind() : [];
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
