"use client";

import type { ReactNode } from "react";
import { useClock } from "@/components/api/clock";
import { useAll, useEventTypes } from "@/components/api/use-api";
import { CATEGORY_LABELS, targetName } from "@/components/deliveries/wording";
import { LEVEL_LOOKS } from "@/components/events/message-card";
import { Field, Input, Select } from "@/components/ui/field";
import { formatExactTime } from "@/components/ui/format";
import type { FilterName } from "./filters";

/** A value and its label. */
type Option = [string, string];

interface FieldSpec {
  name: FilterName;
  label: string;
  kind: "text" | "time" | { useOptions(): Option[] };
}

const LEVELS: Option[] = [
  ...Object.entries(LEVEL_LOOKS).map(([level, [, label]]): Option => [level, label]),
  ["problem,urgent", "Problem or urgent"],
];

export const FILTER_FIELDS: FieldSpec[] = [
  {
    name: "target",
    label: "Target",
    kind: {
      useOptions: () =>
        useAll("GET /api/targets", { removed: true }).map(({ id, name, scope, scope_label, removed }) => [
          id,
          targetName(name, scope === "global" ? null : scope_label) + (removed ? ", removed" : ""),
        ]),
    },
  },
  { name: "category", label: "Cause", kind: { useOptions: () => Object.entries(CATEGORY_LABELS) } },
  { name: "cause", label: "Status or error code", kind: "text" },
  { name: "event", label: "Event type", kind: { useOptions: () => useEventTypes().map((type) => [type, type]) } },
  { name: "level", label: "Level", kind: { useOptions: () => LEVELS } },
  { name: "event_id", label: "Event id", kind: "text" },
  {
    name: "pair",
    label: "Pair",
    kind: { useOptions: () => useAll("GET /api/pairs").map(({ uid, title }) => [uid, title]) },
  },
  {
    name: "account",
    label: "Account",
    kind: {
      useOptions: () =>
        useAll("GET /api/accounts").map(({ provider, email }) => [`${provider}:${email}`, `${email} (${provider})`]),
    },
  },
  { name: "since", label: "From", kind: "time" },
  { name: "until", label: "Until", kind: "time" },
  { name: "finished_since", label: "Ended from", kind: "time" },
  { name: "finished_until", label: "Ended until", kind: "time" },
];

interface ValueProps {
  field: FieldSpec;
  value: string;
}

export function FilterField({
  field: { label, kind },
  value,
  onChange,
}: ValueProps & { onChange(value: string): void }): ReactNode {
  return (
    <Field label={label}>
      {kind === "text" && <Input value={value} onChange={(event) => onChange(event.target.value.trim())} />}
      {kind === "time" && (
        <Input
          type="datetime-local"
          max="9999-12-31T23:59"
          defaultValue={asLocalInput(value)}
          onChange={(event) => onChange(asMinute(event.target.value))}
        />
      )}
      {typeof kind === "object" && <OptionSelect {...kind} value={value} onChange={onChange} />}
    </Field>
  );
}

/** A filter's value as a person would say it. */
export function FilterValue({ field: { kind }, value }: ValueProps): ReactNode {
  if (kind === "text") return value;
  return kind === "time" ? <ExactTime time={value} /> : <OptionLabel {...kind} value={value} />;
}

interface OptionProps {
  useOptions(): Option[];
  value: string;
}

function OptionSelect({ useOptions, value, onChange }: OptionProps & { onChange(value: string): void }): ReactNode {
  const options = new Map(useOptions().toSorted(([, a], [, b]) => a.localeCompare(b)));
  if (value && !options.has(value)) options.set(value, value);
  return (
    <Select value={value} onChange={(event) => onChange(event.target.value)}>
      <option value="">Any</option>
      {[...options].map(([option, label]) => (
        <option key={option} value={option}>
          {label}
        </option>
      ))}
    </Select>
  );
}

function OptionLabel({ useOptions, value }: OptionProps): ReactNode {
  return new Map(useOptions()).get(value) ?? value;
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
