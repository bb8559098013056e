"use client";

import { OctagonPause } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useStatus } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { State } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Loaded } from "@/components/ui/states";
import { RelativeTime } from "@/components/ui/time";
import { ResumeButton } from "./resume-button";
import { StopDialog } from "./stop-dialog";
import { describeStop } from "./wording";

const ROW = "flex flex-wrap items-center justify-between gap-3 px-4 py-3";

/** The stops in force, and the way to start or lift one. */
export function EmergencyControl(): ReactNode {
  const [asking, setAsking] = useState(false);
  const canStop = useCan("operator");
  return (
    <Loaded resource={useStatus()}>
      {({ emergency_stops: stops }) => (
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
              <p className="text-muted">
                A stop holds for everything or for one account, whatever the levels below say.
              </p>
            </div>
            {canStop && (
              <Button className="text-bad" onClick={() => setAsking(true)}>
                <OctagonPause />
                Stop sending…
              </Button>
            )}
          </div>
          {asking && <StopDialog onClose={() => setAsking(false)} />}
        </div>
      )}
    </Loaded>
  );
}
