"use client";

import type { ReactNode } from "react";
import { toast } from "sonner";
import { api } from "@/components/api/client";
import { refreshAll } from "@/components/api/use-api";
import { Field, Input, VERBATIM } from "@/components/ui/field";
import { useSubmit } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import type { LaneView } from "@/lib/health/lanes/schemas";

/** The configuration knows a target by its key, and REST by its lane's id. */
export async function laneWithKey(key: string): Promise<LaneView> {
  const { items } = await api("GET /api/targets", { query: { q: key, limit: 1000 } });
  const lane = items.find(({ target_key }) => target_key === key);
  if (!lane) throw new Error("This target has been renamed or removed meanwhile.");
  return lane;
}

export function RenameDialog({
  lane,
  onClose,
}: {
  lane: Pick<LaneView, "name" | "target_key">;
  onClose(): void;
}): ReactNode {
  const form = useSubmit(async (body: { name: string }) => {
    const { id } = await laneWithKey(lane.target_key);
    const { name } = await api("POST /api/targets/{id}/rename", { params: { id }, body });
    await refreshAll();
    toast.success(`Renamed ${lane.name} to ${name}`);
    onClose();
  });
  return (
    <FormDialog
      title={`Rename ${lane.name}`}
      description="At every level that names it. Its secrets, backlog, dead letters and history stay."
      action="Rename"
      form={form}
      onClose={onClose}
    >
      <Field label="Name" error={form.errorAt("name")}>
        <Input name="name" defaultValue={lane.name} required {...VERBATIM} />
      </Field>
    </FormDialog>
  );
}
