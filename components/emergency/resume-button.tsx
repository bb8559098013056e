"use client";

import { Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { refreshAll, useApi } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/dialog";
import { Checkbox, Field } from "@/components/ui/field";
import { Loaded } from "@/components/ui/states";
import { plural } from "@/lib/base/counts";
import type { EmergencyStop } from "@/lib/config/routing";
import { describeStop } from "./wording";

export function ResumeButton({ stop }: { stop: EmergencyStop }): ReactNode {
  const [asking, setAsking] = useState(false);
  if (!useCan("operator")) return null;
  return (
    <>
      <Button size="sm" onClick={() => setAsking(true)}>
        <Play />
        Resume
      </Button>
      {asking && <ResumeDialog stop={stop} onClose={() => setAsking(false)} />}
    </>
  );
}

function ResumeDialog({ stop, onClose }: { stop: EmergencyStop; onClose(): void }): ReactNode {
  const [replay, setReplay] = useState(true);
  const reports = useApi("GET /api/emergency", { live: true });
  const report = reports.data?.items.find(({ scope }) => scope === stop.scope);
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
      action={replay && (report?.stopped || report?.counting) ? "Resume and replay" : "Resume"}
      disabled={!report}
      onConfirm={resume}
      onClose={onClose}
    >
      <Loaded resource={reports}>
        {() =>
          report?.stopped || report?.counting ? (
            <Field
              inline
              label={
                report.counting
                  ? "Replay the stopped deliveries, which are still being counted"
                  : `Replay the ${plural(report.stopped, "stopped delivery", "stopped deliveries")}`
              }
              hint={`That includes any it stops until you resume. ${isAlone ? "" : "Those that another stop covers go when you resume that one too. "}Without a replay they stay among the dead letters.`}
            >
              <Checkbox checked={replay} onCheckedChange={(checked) => setReplay(checked === true)} />
            </Field>
          ) : (
            <p>No delivery has been stopped so far.</p>
          )
        }
      </Loaded>
    </Confirm>
  );
}
