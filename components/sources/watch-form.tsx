import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { useApi } from "@/components/api/use-api";
import { ScopeSelect } from "@/components/config/scopes";
import { DurationBox } from "@/components/target-form/box";
import { ActionDialog } from "@/components/ui/dialog";
import { Checkbox, Field, TextField } from "@/components/ui/field";
import { formatDuration } from "@/components/ui/format";
import { Segmented } from "@/components/ui/tabs";
import type { WatchView } from "@/lib/health/watches/read";

export type WatchDraft = Pick<WatchView, "name" | "events">;

interface Props {
  /** The one to edit, or else what a new one starts from. */
  watch?: WatchView;
  draft?: WatchDraft;
  onClose?(): void;
}

export function WatchForm({ watch, draft, onClose }: Props): ReactNode {
  const start = watch ?? draft;
  const proposal = useApi("GET /api/watches/proposal", draft ? { query: { events: draft.events.join() } } : null).data;
  const gap = proposal?.longest_gap_seconds;

  function save(values: Record<string, string>): Promise<unknown> {
    const { name = "", events = "", scope } = values;
    // A level that was not touched stays unsaid, so that a job's watch goes on following its source.
    const level = values.urgent ? ("urgent" as const) : ("problem" as const);
    const said = level !== (watch?.level ?? "problem") && { level };
    const body = { name, events: events.split(/[\s,]+/).filter(Boolean), scope, ...said, ...scheduleIn(values) };
    if (!watch) return api("POST /api/watches", { body });
    return api("PATCH /api/watches/{id}", { params: { id: watch.id }, body });
  }

  const proposed = gap ? `The longest recent silence was ${formatDuration(gap)}.` : "Too little has come in to tell.";
  return (
    <ActionDialog
      title={watch ? `Edit the watch ${watch.name}` : "Add a watch"}
      action={watch ? "Save" : "Add watch"}
      onSubmit={save}
      onClose={onClose}
    >
      <TextField label="Name" name="name" defaultValue={start?.name} placeholder="Nightly backup" required />
      <TextField
        label="Events"
        hint="Types or patterns; any one is enough. Of a cron job's pings, only a success counts."
        name="events"
        autoCapitalize="none"
        defaultValue={start?.events.join(", ")}
        placeholder="backup.*, report.sent"
        required
      />
      <Field label="About" name="scope">
        <ScopeSelect initial={watch?.scope} global="Anything" />
      </Field>
      <ScheduleFields watch={watch} proposal={proposal && { ...proposal, hint: proposed }} />
      <Field inline label="A miss is urgent" hint="It passes quiet hours, and is told again until it is acknowledged.">
        <Checkbox name="urgent" defaultChecked={watch?.level === "urgent"} />
      </Field>
    </ActionDialog>
  );
}

interface ScheduleProps {
  watch?: WatchView | null;
  /** A job's schedule begins as a cron, and may be left empty. */
  isJob?: boolean;
  /** A period to start from, and why. */
  proposal?: { every_seconds: number; hint: string };
}

const WAYS = { cron: "On a cron schedule", every: "At intervals" };

/** When a watch expects its events. `scheduleIn` reads it from the form's values. */
export function ScheduleFields({ watch, isJob, proposal }: ScheduleProps): ReactNode {
  const [way, setWay] = useState((watch ? watch.cron : isJob) ? "cron" : "every");
  return (
    <>
      <Segmented label="When they come" value={way} onChange={setWay} options={WAYS} />
      {way === "every" ? (
        <DurationField
          label="At least every"
          name="every_seconds"
          hint={proposal?.hint}
          initial={watch?.every_seconds ?? proposal?.every_seconds ?? 86_400}
          required={!isJob}
        />
      ) : (
        <div className="flex gap-3">
          <TextField
            label="Schedule"
            hint={isJob && "Left empty, its silence is not noticed."}
            name="cron"
            className="font-mono"
            defaultValue={watch?.cron ?? ""}
            placeholder="30 2 * * *"
            required={!isJob}
          />
          <TextField
            label="Time zone"
            hint="Of the machine that runs it."
            name="time_zone"
            placeholder="The server's"
            defaultValue={watch?.cron ? (watch.time_zone ?? "") : Intl.DateTimeFormat().resolvedOptions().timeZone}
          />
        </div>
      )}
      <DurationField
        label="Grace"
        name="grace_seconds"
        hint={`${isJob ? "How long a run may take" : "How late an event may be"}. Left empty, a tenth of the period and at most an hour.`}
        initial={watch && !watch.grace_is_default ? watch.grace_seconds : null}
      />
    </>
  );
}

/** All null if the form gives neither a cron nor a period. */
export function scheduleIn(values: Record<string, string>) {
  const secondsOf = (name: string) => (values[name] ? Math.round(Number(values[`${name}_total`])) : null);
  const [cron, every_seconds] = [values.cron?.trim() || null, secondsOf("every_seconds")];
  const grace_seconds = cron || every_seconds ? secondsOf("grace_seconds") : null;
  return { cron, every_seconds, grace_seconds, time_zone: (cron && values.time_zone) || null };
}

interface DurationProps {
  name: string;
  label: string;
  hint?: string;
  initial: number | null;
  required?: boolean;
}

/** It follows `initial` until someone changes it. The form's values get its seconds as `<name>_total`. */
function DurationField({ initial, required, ...field }: DurationProps): ReactNode {
  const [typed, setTyped] = useState<string>();
  const seconds = typed ?? String(initial ?? "");
  const limits = { type: "number", min: 0, step: "any", required };
  return (
    <Field {...field}>
      <DurationBox {...limits} seconds={seconds} unitLabel="Unit" onChange={setTyped} />
      <input type="hidden" name={`${field.name}_total`} value={seconds} />
    </Field>
  );
}
