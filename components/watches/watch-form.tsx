"use client";

import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { refreshAll, useApi } from "@/components/api/use-api";
import { useSubmit } from "@/components/api/use-submit";
import { ScopeSelect } from "@/components/config/scope-select";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { formatDuration } from "@/components/ui/format";
import { Input } from "@/components/ui/input";
import { Segmented } from "@/components/ui/tabs";
import type { WatchView } from "@/lib/health/watches/read";
import { DurationInput, secondsIn } from "./duration-input";

export type WatchDraft = Pick<WatchView, "name" | "events"> & { scope?: string };

interface Props {
  /** The one to edit, or else what a new one starts from. */
  watch?: WatchView;
  draft?: WatchDraft;
  onClose(): void;
}

const WAYS = [
  { value: "every", label: "At intervals" },
  { value: "cron", label: "On a cron schedule" },
];

export function WatchForm({ watch, draft, onClose }: Props): ReactNode {
  const start = watch ?? draft;
  const [way, setWay] = useState(watch?.cron ? "cron" : "every");
  const query = draft && { events: draft.events.join(), scope: draft.scope };
  const proposal = useApi("GET /api/watches/proposal", query ? { query } : null).data;
  const gap = proposal?.longest_gap_seconds;

  const form = useSubmit(async (values: Record<string, string>) => {
    const { name = "", events = "", scope, cron = null, time_zone } = values;
    const body = {
      ...{ name, events: events.split(/[\s,]+/).filter(Boolean), scope, cron, time_zone: time_zone || null },
      every_seconds: secondsIn(values, "every_seconds"),
      grace_seconds: secondsIn(values, "grace_seconds"),
    };
    await (watch
      ? api("PATCH /api/watches/{id}", { params: { id: watch.id }, body })
      : api("POST /api/watches", { body }));
    await refreshAll();
    onClose();
  });

  const proposed = gap ? `The longest recent silence was ${formatDuration(gap)}.` : "Too little has come in to tell.";
  return (
    <FormDialog
      title={watch ? `Edit the watch ${watch.name}` : "Add a watch"}
      action={watch ? "Save" : "Add watch"}
      form={form}
      onClose={onClose}
    >
      <Field label="Name" error={form.errorAt("name")}>
        <Input name="name" autoComplete="off" defaultValue={start?.name} placeholder="Nightly backup" required />
      </Field>
      <Field
        label="Events"
        error={form.errorAt("events")}
        hint="Types or patterns; any one is enough. Of a cron job's pings, only a success counts."
      >
        <Input
          name="events"
          autoComplete="off"
          autoCapitalize="none"
          defaultValue={start?.events.join(", ")}
          placeholder="sync.completed, backup.*"
          required
        />
      </Field>
      <Field label="About" error={form.errorAt("scope")}>
        <ScopeSelect initial={start?.scope} global="Anything" />
      </Field>
      <Segmented label="When they come" value={way} onChange={setWay} options={WAYS} />
      {way === "every" ? (
        <Field label="At least every" error={form.errorAt("every_seconds")} hint={proposal && proposed}>
          <DurationInput
            name="every_seconds"
            initial={watch?.every_seconds ?? proposal?.every_seconds ?? 86_400}
            required
          />
        </Field>
      ) : (
        <div className="flex gap-3">
          <Field label="Schedule" error={form.errorAt("cron")}>
            <Input
              name="cron"
              className="font-mono"
              defaultValue={watch?.cron ?? ""}
              placeholder="30 2 * * *"
              required
            />
          </Field>
          <Field label="Time zone" error={form.errorAt("time_zone")}>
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
        hint="How late an event may be. Left empty, a tenth of the period and at most an hour."
      >
        <DurationInput name="grace_seconds" initial={watch && !watch.grace_is_default ? watch.grace_seconds : null} />
      </Field>
    </FormDialog>
  );
}
