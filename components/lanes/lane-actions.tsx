import {
  Ban,
  Ellipsis,
  FlaskConical,
  History,
  List,
  ListX,
  Pause,
  Pencil,
  Play,
  RotateCw,
  TextCursorInput,
} from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { api } from "@/components/api/client";
import { useCan } from "@/components/api/user";
import { configHref } from "@/components/config/scopes";
import { BulkDialog } from "@/components/deliveries/bulk";
import { Button } from "@/components/ui/button";
import { ActionDialog } from "@/components/ui/dialog";
import { formatLatency } from "@/components/ui/format";
import { withQuery } from "@/components/ui/href";
import { ActionMenu } from "@/components/ui/menu";
import { countDeliveries } from "@/lib/base/counts";
import type { LaneState } from "@/lib/config/routing";
import type { LaneView } from "@/lib/health/lanes/schemas";
import { CatchUpDialog, canCatchUp } from "./catch-up";
import { RenameDialog } from "./rename-dialog";

function setState(lane: LaneView, state: LaneState): Promise<LaneView> {
  return api("PATCH /api/targets/{id}", { params: { id: lane.id }, body: { state } });
}

async function sendTest({ scope, name }: LaneView): Promise<void> {
  const { status, latency_ms, explanation, doubt } = await api("POST /api/webhooks/test", { body: { scope, name } });
  if (explanation)
    toast.error(`The test of ${name} failed`, {
      description: `${explanation.cause} ${explanation.next_step}`,
      duration: 12_000,
    });
  else
    toast.success(`${name} took the test`, {
      description:
        `It answered ${status ? `HTTP ${status} ` : ""}in ${formatLatency(latency_ms)}. ${doubt ?? ""}`.trim(),
    });
}

/** Test, pause and replay, for those who may. In a row they are small; on the target's own page there are more. */
export function LaneActions({ lane, inRow }: { lane: LaneView; inRow?: boolean }): ReactNode {
  if (!useCan("operator")) return null;

  const toggle = () => setState(lane, lane.state === "active" ? "paused" : "active");
  const replay = (
    <BulkDialog kind="replay" choice={{ filter: { target: lane.id } }} what={`what ${lane.name} missed`} />
  );
  const size = inRow ? "sm" : "md";
  const quiet = inRow
    ? "md:border-transparent md:bg-transparent md:text-muted md:shadow-none md:hover:bg-hover md:[&>svg:not(.animate-spin)]:hidden"
    : "";
  return (
    <>
      {lane.backlog.dead_letter > 0 && (
        <Button
          icon={RotateCw}
          size={size}
          variant={inRow ? "secondary" : "primary"}
          aria-keyshortcuts={inRow ? "r" : undefined}
          dialog={replay}
        >
          <span>
            Replay<span className={inRow ? "md:sr-only" : undefined}> what it missed</span>
          </span>
        </Button>
      )}
      {lane.fires && (
        <Button icon={FlaskConical} size={size} className={quiet} action={() => sendTest(lane)}>
          Test
        </Button>
      )}
      {!lane.removed && (
        <Button
          size={size}
          className={lane.state === "active" ? quiet : ""}
          icon={lane.state === "active" ? Pause : Play}
          action={toggle}
        >
          {{ active: "Pause", paused: "Resume", disabled: "Enable" }[lane.state]}
        </Button>
      )}
      {!inRow && !lane.removed && <MoreActions lane={lane} />}
    </>
  );
}

function MoreActions({ lane }: { lane: LaneView }): ReactNode {
  const isAdmin = useCan("admin");
  const waiting = lane.backlog.pending + lane.backlog.retrying;
  const backlog = { target: lane.id, state: "pending,retrying" };
  const catchUp = <CatchUpDialog lane={lane} />;
  const discard = <BulkDialog kind="discard" choice={{ filter: backlog }} what={`what waits for ${lane.name}`} />;
  const disable = (
    <ActionDialog
      danger
      title={`Disable ${lane.name}?`}
      description="Nothing is queued for it while it is disabled. Afterwards, “Send earlier events” can send it those that are still stored: one that no target took is kept for at most 7 days. To be sure that it misses none, pause it instead."
      action="Disable"
      onSubmit={() => setState(lane, "disabled")}
    >
      {waiting > 0 && <p>Its backlog of {countDeliveries(waiting)} will go to the dead letters.</p>}
    </ActionDialog>
  );
  return (
    <ActionMenu
      trigger={<Button icon={Ellipsis} aria-label="More" className="aspect-square px-0" />}
      actions={[
        isAdmin && { label: "Edit", icon: Pencil, href: configHref(lane.scope, lane.name) },
        isAdmin && { label: "Rename", icon: TextCursorInput, dialog: <RenameDialog lane={lane} /> },
        { label: "See the backlog", icon: List, href: withQuery("/deliveries", backlog) },
        { label: "Send earlier events", icon: History, disabled: !canCatchUp(lane), dialog: catchUp },
        "separator",
        { label: "Discard what waits", icon: ListX, danger: true, disabled: waiting === 0, dialog: discard },
        { label: "Disable", icon: Ban, danger: true, disabled: lane.state === "disabled", dialog: disable },
      ]}
    />
  );
}
