import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { useAll, useApi, useStatus } from "@/components/api/use-api";
import { ActionDialog } from "@/components/ui/dialog";
import { CheckField, SelectField } from "@/components/ui/field";
import { Loaded } from "@/components/ui/states";
import { plural } from "@/lib/base/counts";
import type { EmergencyStop } from "@/lib/config/routing";

export function describeStop({ scope, mode }: EmergencyStop): string {
  const what = mode === "all" ? "Nothing is sent" : "Sync, file and conflict events are not sent";
  return scope === "global" ? what : `${what} for ${scope.replace(/^account:[^:]*:/, "")}`;
}

type Mode = EmergencyStop["mode"];

const HINTS: Record<Mode, string> = {
  all: "Even a blocked deletion will reach nobody.",
  data: "The rest still goes out, such as a blocked deletion or a failed sign-in to an account.",
};

export function StopDialog(): ReactNode {
  const [scope, setScope] = useState("global");
  const [mode, setMode] = useState<Mode>("all");
  const [replace, setReplace] = useState(false);
  const accounts = useAll("GET /api/accounts").map((one) => [one.scope, `${one.email} (${one.provider})`] as const);
  const inForce = useStatus().data?.emergency_stops.find((stop) => stop.scope === scope);
  const weaker = inForce?.mode === "all" && mode === "data";
  return (
    <ActionDialog
      danger
      title="Emergency stop"
      description="Events are still taken in. What it covers goes to the dead letters, whether it waits now or comes in later. You can replay it when you resume."
      action={weaker ? "Weaken the stop" : "Stop sending"}
      disabled={weaker && !replace}
      onSubmit={() => api("POST /api/emergency", { body: { scope, mode, replace: weaker && replace } })}
    >
      <SelectField label="What to stop" hint={HINTS[mode]} value={mode} onValueChange={setMode}>
        <option value="all">Every event</option>
        <option value="data">Sync, file, conflict and progress events</option>
      </SelectField>
      <SelectField
        label="For"
        value={scope}
        options={[["global", "Everything"], ...accounts]}
        onValueChange={setScope}
      />
      {weaker && (
        <CheckField
          label="Replace the stop of every event"
          hint="A stronger stop is in force here. It stays unless you replace it."
          checked={replace}
          onCheckedChange={setReplace}
        />
      )}
    </ActionDialog>
  );
}

export function ResumeDialog({ stop }: { stop: EmergencyStop }): ReactNode {
  const [replay, setReplay] = useState(true);
  const reports = useApi("GET /api/emergency", { live: true });
  const report = reports.data?.items.find(({ scope }) => scope === stop.scope);
  const hasStopped = report?.stopped || report?.counting;
  const label = report?.counting
    ? "Replay the stopped deliveries, which are still being counted"
    : `Replay the ${plural(report?.stopped ?? 0, "stopped delivery", "stopped deliveries")}`;
  const isAlone = reports.data?.items.length === 1;
  const hint = `That includes any it stops until you resume. ${isAlone ? "" : "Those that another stop covers go when you resume that one too. "}Without a replay they stay among the dead letters.`;

  // Asked for even when the count was 0: more may have been stopped since it was read.
  const resume = () => api("DELETE /api/emergency", { query: { scope: stop.scope, replay } });
  return (
    <ActionDialog
      title="Resume sending"
      description={`${describeStop(stop)} at present.`}
      action={replay && hasStopped ? "Resume and replay" : "Resume"}
      disabled={!report}
      onSubmit={resume}
    >
      <Loaded resource={reports}>
        {() =>
          hasStopped ? (
            <CheckField label={label} hint={hint} checked={replay} onCheckedChange={setReplay} />
          ) : (
            <p>No delivery has been stopped so far.</p>
          )
        }
      </Loaded>
    </ActionDialog>
  );
}
