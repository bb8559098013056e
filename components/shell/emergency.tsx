import { OctagonPause, Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { refreshAll, useAll, useApi, useStatus } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { State } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/dialog";
import { Checkbox, Field, Select } from "@/components/ui/field";
import { Section } from "@/components/ui/layout";
import { Loaded } from "@/components/ui/states";
import { RelativeTime } from "@/components/ui/time";
import { plural } from "@/lib/base/counts";
// The emergency stop: starting one, lifting one, and showing those in force.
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

export function StopDialog({ onClose }: { onClose?(): void }): ReactNode {
  const [scope, setScope] = useState("global");
  const [mode, setMode] = useState<Mode>("all");
  const [replace, setReplace] = useState(false);
  const accounts = useAll("GET /api/accounts").map((one) => [one.scope, `${one.email} (${one.provider})`] as const);
  const inForce = useStatus().data?.emergency_stops.find((stop) => stop.scope === scope);
  const weaker = inForce?.mode === "all" && mode === "data";
  return (
    <Confirm
      danger
      title="Emergency stop"
      description="Events are still taken in. What it covers goes to the dead letters, whether it waits now or comes in later. You can replay it when you resume."
      action={weaker ? "Weaken the stop" : "Stop sending"}
      disabled={weaker && !replace}
      onConfirm={() =>
        api("POST /api/emergency", { body: { scope, mode, replace: weaker && replace } }).then(refreshAll)
      }
      onClose={onClose}
    >
      <Field label="What to stop" hint={HINTS[mode]}>
        <Select value={mode} onChange={(event) => setMode(event.target.value as Mode)}>
          <option value="all">Every event</option>
          <option value="data">Sync, file, conflict and progress events</option>
        </Select>
      </Field>
      <Field label="For">
        <Select value={scope} options={accounts} onChange={(event) => setScope(event.target.value)}>
          <option value="global">Everything</option>
        </Select>
      </Field>
      {weaker && (
        <Field
          inline
          label="Replace the stop of every event"
          hint="A stronger stop is in force here. It stays unless you replace it."
        >
          <Checkbox checked={replace} onCheckedChange={setReplace} />
        </Field>
      )}
    </Confirm>
  );
}

export function ResumeButton({ stop }: { stop: EmergencyStop }): ReactNode {
  if (!useCan("operator")) return null;
  return (
    <Button size="sm" dialog={<ResumeDialog stop={stop} />}>
      <Play />
      Resume
    </Button>
  );
}

function ResumeDialog({ stop }: { stop: EmergencyStop }): ReactNode {
  const [replay, setReplay] = useState(true);
  const reports = useApi("GET /api/emergency", { live: true });
  const report = reports.data?.items.find(({ scope }) => scope === stop.scope);
  const hasStopped = report?.stopped || report?.counting;
  const label = report?.counting
    ? "Replay the stopped deliveries, which are still being counted"
    : `Replay the ${plural(report?.stopped ?? 0, "stopped delivery", "stopped deliveries")}`;
  const isAlone = reports.data?.items.length === 1;

  async function resume(): Promise<void> {
    // Asked for even when the count was 0: more may have been stopped since it was read.
    await api("DELETE /api/emergency", { query: { scope: stop.scope, replay } });
    await refreshAll();
  }

  return (
    <Confirm
      title="Resume sending"
      description={`${describeStop(stop)} at present.`}
      action={replay && hasStopped ? "Resume and replay" : "Resume"}
      disabled={!report}
      onConfirm={resume}
    >
      <Loaded resource={reports}>
        {() =>
          hasStopped ? (
            <Field
              inline
              label={label}
              hint={`That includes any it stops until you resume. ${isAlone ? "" : "Those that another stop covers go when you resume that one too. "}Without a replay they stay among the dead letters.`}
            >
              <Checkbox checked={replay} onCheckedChange={setReplay} />
            </Field>
          ) : (
            <p>No delivery has been stopped so far.</p>
          )
        }
      </Loaded>
    </Confirm>
  );
}

const ROW = "flex flex-wrap items-center justify-between gap-3 px-4 py-3";

/** The stops in force, and the way to start or lift one. */
export function EmergencyControl(): ReactNode {
  return (
    <Section
      title="Emergency stop"
      description="What it holds back becomes dead letters, which you can replay afterwards."
      className="max-w-3xl"
    >
      <Loaded resource={useStatus()}>{(status) => <Stops stops={status.emergency_stops} />}</Loaded>
    </Section>
  );
}

function Stops({ stops }: { stops: EmergencyStop[] }): ReactNode {
  const canStop = useCan("operator");
  return (
    <div className="card divide-y">
      {stops.map((stop) => (
        <div key={stop.scope} className={ROW}>
          <div className="min-w-0">
            <State tone="bad" className="whitespace-normal font-medium">
              {describeStop(stop)}
            </State>
            <p className="text-muted">
              {stop.started_by} stopped it <RelativeTime time={stop.started_at} />.
            </p>
          </div>
          <ResumeButton stop={stop} />
        </div>
      ))}
      <div className={ROW}>
        <div className="min-w-0 flex-1 basis-64">
          {stops.length === 0 && (
            <State tone="good" className="font-medium">
              No stop is in force
            </State>
          )}
          <p className="text-muted">A stop holds for everything or for one account, whatever the levels below say.</p>
        </div>
        {canStop && (
          <Button className="text-bad" dialog={<StopDialog />}>
            <OctagonPause />
            Stop sending…
          </Button>
        )}
      </div>
    </div>
  );
}
