"use client";

import { Ellipsis, Pencil, Power, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { refreshAll, useAction } from "@/components/api/use-api";
import { useCan } from "@/components/api/user";
import { State } from "@/components/ui/badge";
import { IconButton } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { Menu, MenuItem } from "@/components/ui/menu";
import type { WatchView } from "@/lib/health/watches/read";
import { WatchForm } from "./watch-form";

const LOOKS = { waiting: ["neutral", "Waiting"], up: ["good", "Up"], missed: ["bad", "Missed"] } as const;

export function WatchState({ watch: { state, enabled } }: { watch: WatchView }): ReactNode {
  const [tone, words] = LOOKS[state];
  return <State tone={tone}>{enabled ? words : "Switched off"}</State>;
}

export function WatchMenu({ watch }: { watch: WatchView }): ReactNode {
  const params = { id: watch.id };
  const [dialog, setDialog] = useState<"edit" | "delete">();
  const close = () => setDialog(undefined);
  const flip = useAction(() => api("PATCH /api/watches/{id}", { params, body: { enabled: !watch.enabled } }));
  if (!useCan("admin") || watch.managed) return null;
  return (
    <>
      <Menu
        trigger={
          <IconButton label={`More for the watch ${watch.name}`}>
            <Ellipsis />
          </IconButton>
        }
      >
        <MenuItem onSelect={() => setDialog("edit")}>
          <Pencil /> Edit
        </MenuItem>
        <MenuItem onSelect={() => flip.run()}>
          <Power /> Switch {watch.enabled ? "off" : "on"}
        </MenuItem>
        <MenuItem danger onSelect={() => setDialog("delete")}>
          <Trash2 /> Delete
        </MenuItem>
      </Menu>
      {dialog === "edit" && <WatchForm watch={watch} onClose={close} />}
      {dialog === "delete" && (
        <Confirm
          danger
          title={`Delete the watch ${watch.name}?`}
          description="Nobody is told then when its events stop."
          action="Delete watch"
          onConfirm={() => api("DELETE /api/watches/{id}", { params }).then(refreshAll)}
          onClose={close}
        />
      )}
    </>
  );
}
