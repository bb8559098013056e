"use client";

import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { refreshAll, useAll, useStatus } from "@/components/api/use-api";
import { Confirm } from "@/components/ui/dialog";
import { Checkbox, Field, Select } from "@/components/ui/field";
import type { EmergencyStop } from "@/lib/config/routing";

type Mode = EmergencyStop["mode"];

const HINTS: Record<Mode, string> = {
  all: "Even a blocked deletion will reach nobody.",
  data: "The rest still goes out, such as a blocked deletion or a failed sign-in to an account.",
};

export function StopDialog({ onClose }: { onClose(): void }): ReactNode {
  const [scope, setScope] = useState("global");
  const [mode, setMode] = useState<Mode>("all");
  const [replace, setReplace] = useState(false);
  const accounts = useAll("GET /api/accounts");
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
        <Select value={scope} onChange={(event) => setScope(event.target.value)}>
          <option value="global">Everything</option>
          {accounts.map((account) => (
            <option key={account.scope} value={account.scope}>
              {account.email} ({account.provider})
            </option>
          ))}
        </Select>
      </Field>
      {weaker && (
        <Field
          inline
          label="Replace the stop of every event"
          hint="A stronger stop is in force here. It stays unless you replace it."
        >
          <Checkbox checked={replace} onCheckedChange={(checked) => setReplace(checked === true)} />
        </Field>
      )}
    </Confirm>
  );
}
