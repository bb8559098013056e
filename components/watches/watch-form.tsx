"use client";

import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import { refreshAll, useApi } from "@/components/api/use-api";
import { ScopeSelect } from "@/components/config/scope-select";
import { Checkbox, Field, Input } from "@/components/ui/field";
import { useSubmit } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { formatDuration } from "@/components/ui/format";
import type { WatchView } from "@/lib/health/watches/read";
import { ScheduleFields, scheduleIn } from "./schedule-fields";

export type WatchDraft = Pick<WatchView, "name" | "events">;

interface Props {
  /** The one to edit, or else what a new one starts from. */
  watch?: WatchView;
  draft?: WatchDraft;
  onClose(): void;
}

export function WatchForm({ watch, draft, onClose }: Props): ReactNode {
  const start = watch ?? draft;
  const query = draft && { events: draft.events.join() };
  const proposal = useApi("GET /api/watches/proposal", query ? { query } : null).data;
  const gap = proposal?.longest_gap_seconds;

  const form = useSubmit(async (values: Record<string, string>) => {
    const { name = "", events = "", scope } = values;
    // A level that was not touched stays unsaid, so that a job's watch goes on following its source.
    const level = values.urgent ? ("urgent" as const) : ("problem" as const);
    const said = level !== (watch?.level ?? "problem") && { level };
    const body = { name, events: events.split(/[\s,]+/).filter(Boolean), scope, ...said, ...scheduleIn(values) };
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
          placeholder="backup.*, report.sent"
          required
        />
      </Field>
      <Field label="About" error={form.errorAt("scope")}>
        <ScopeSelect initial={watch?.scope} global="Anything" />
      </Field>
      <ScheduleFields form={form} watch={watch} proposal={proposal && { ...proposal, hint: proposed }} />
      <Field inline label="A miss is urgent" hint="It passes quiet hours, and is told again until it is acknowledged.">
        <Checkbox name="urgent" defaultChecked={watch?.level === "urgent"} />
      </Field>
    </FormDialog>
  );
}
