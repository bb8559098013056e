import type { ReactNode } from "react";
import { toast } from "sonner";
import { api } from "@/components/api/client";
import { ActionDialog } from "@/components/ui/dialog";
import { TextField, VERBATIM } from "@/components/ui/field";
import type { LaneView } from "@/lib/health/lanes/schemas";

/** The configuration knows a target by its key, and REST by its lane's id. */
export async function laneWithKey(key: string): Promise<LaneView> {
  const { items } = await api("GET /api/targets", { query: { q: key, limit: 1000 } });
  const lane = items.find(({ target_key }) => target_key === key);
  if (!lane) throw new Error("This target has been renamed or removed meanwhile.");
  return lane;
}

export function RenameDialog({ lane }: { lane: Pick<LaneView, "name" | "target_key"> }): ReactNode {
  async function rename(body: { name: string }): Promise<void> {
    const { id } = await laneWithKey(lane.target_key);
    const { name } = await api("POST /api/targets/{id}/rename", { params: { id }, body });
    toast.success(`Renamed ${lane.name} to ${name}`);
  }
  return (
    <ActionDialog
      title={`Rename ${lane.name}`}
      description="At every level that names it. Its secrets, backlog, dead letters and history stay."
      action="Rename"
      onSubmit={rename}
    >
      <TextField label="Name" name="name" defaultValue={lane.name} required {...VERBATIM} />
    </ActionDialog>
  );
}
