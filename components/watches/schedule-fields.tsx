"use client";

import { type ReactNode, useState } from "react";
import { Field, Input, Select } from "@/components/ui/field";
import type { Submission } from "@/components/ui/form";
import { Segmented } from "@/components/ui/tabs";
import { inUnits, UNITS, type Unit } from "@/lib/events/schedule";
import type { WatchView } from "@/lib/health/watches/read";

interface Props {
  form: Submission;
  watch?: WatchView | null;
  /** A job's schedule begins as a cron, and may be left empty. */
  isJob?: boolean;
  /** A period to start from, and why. */
  proposal?: { every_seconds: number; hint: string };
}

const WAYS = [
  { value: "cron", label: "On a cron schedule" },
  { value: "every", label: "At intervals" },
];

/** When a watch expects its events. `scheduleIn` reads it from the form's values. */
export function ScheduleFields({ form, watch, isJob, proposal }: Props): ReactNode {
  const [way, setWay] = useState((watch ? watch.cron : isJob) ? "cron" : "every");
  return (
    <>
      <Segmented label="When they come" value={way} onChange={setWay} options={WAYS} />
      {way === "every" ? (
        <Field label="At least every" error={form.errorAt("every_seconds")} hint={proposal?.hint}>
          <DurationInput
            name="every_seconds"
            initial={watch?.every_seconds ?? proposal?.every_seconds ?? 86_400}
            required={!isJob}
          />
        </Field>
      ) : (
        <div className="flex gap-3">
          <Field
            label="Schedule"
            error={form.errorAt("cron")}
            hint={isJob && "Left empty, its silence is not noticed."}
          >
            <Input
              name="cron"
              className="font-mono"
              defaultValue={watch?.cron ?? ""}
              placeholder="30 2 * * *"
              required={!isJob}
            />
          </Field>
          <Field label="Time zone" error={form.errorAt("time_zone")} hint="Of the machine that runs it.">
            <Input
              name="time_zone"
              placeholder="The server's"
              defaultValue={watch?.cron ? (watch.time_zone ?? "") : Intl.DateTimeFormat().resolvedOptions().timeZone}
            />
          </Field>
        </div>
      )}
      <Field
        label="Grace"
        error={form.errorAt("grace_seconds")}
        hint={`${isJob ? "How long a run may take" : "How late an event may be"}. Left empty, a tenth of the period and at most an hour.`}
      >
        <DurationInput name="grace_seconds" initial={watch && !watch.grace_is_default ? watch.grace_seconds : null} />
      </Field>
    </>
  );
}

/** All null if the form gives neither a cron nor a period. */
export function scheduleIn(values: Record<string, string>) {
  const [cron, every_seconds] = [values.cron?.trim() || null, secondsIn(values, "every_seconds")];
  const grace_seconds = cron || every_seconds ? secondsIn(values, "grace_seconds") : null;
  return { cron, every_seconds, grace_seconds, time_zone: (cron && values.time_zone) || null };
}

/** A number and its unit. It follows `initial` until someone changes it. */
function DurationInput({
  name,
  initial,
  required,
}: {
  name: string;
  initial: number | null;
  required?: boolean;
}): ReactNode {
  const [typed, setTyped] = useState<[count: string | number, unit: string]>();
  const [count, unit] = typed ?? (initial === null ? ["", "minute"] : inUnits(initial));
  return (
    <div className="grid grid-cols-2 gap-3">
      <Input
        name={name}
        type="number"
        min={0}
        step="any"
        required={required}
        value={count}
        onChange={({ target }) => setTyped([target.value, unit])}
      />
      <Select
        id={undefined}
        name={`${name}_unit`}
        aria-label="Unit"
        value={unit}
        onChange={({ target }) => setTyped([count, target.value])}
      >
        {Object.keys(UNITS).map((one) => (
          <option key={one} value={one}>
            {one}s
          </option>
        ))}
      </Select>
    </div>
  );
}

function secondsIn(values: Record<string, string>, name: string): number | null {
  return values[name] ? Math.round(Number(values[name]) * UNITS[values[`${name}_unit`] as Unit]) : null;
}
