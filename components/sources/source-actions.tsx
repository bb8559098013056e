"use client";

import { Pencil, RefreshCw, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { refreshAll, useAction, useApi } from "@/components/api/use-api";
import { Cautions } from "@/components/config/diff";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/dialog";
import { Checkbox, Field } from "@/components/ui/field";
import type { WatchView } from "@/lib/health/watches/read";
import type { Source } from "./source";
import { SourceForm } from "./source-form";

interface Props {
  source: Source;
  /** Those that wait for it alone. */
  watches: WatchView[];
  onDeleted(): void;
}

export function SourceActions({ source, watches, onDeleted }: Props): ReactNode {
  const { name, enabled, managed } = source;
  const params = { id: source.id };
  const [dialog, setDialog] = useState<"edit" | "rotate" | "disable" | "delete">();
  const [atOnce, setAtOnce] = useState(false);
  const close = () => setDialog(undefined);
  const setEnabled = (on: boolean) => api("PATCH /api/sources/{id}", { params, body: { enabled: on } });
  const enable = useAction(() => setEnabled(true));
  const own = watches.filter((watch) => !watch.managed);

  async function remove(): Promise<void> {
    await api("DELETE /api/sources/{id}", { params });
    onDeleted();
  }

  return (
    <>
      {!managed && (
        <Button variant="ghost" className="mr-auto" onClick={() => setDialog("delete")}>
          <Trash2 className="max-sm:hidden" /> Delete
        </Button>
      )}
      {!source.key_env && (
        <Button onClick={() => setDialog("rotate")}>
          <RefreshCw className="max-sm:hidden" /> Rotate
        </Button>
      )}
      {!managed && (
        <>
          <Button busy={enable.busy} onClick={() => (enabled ? setDialog("disable") : enable.run())}>
            {enabled ? "Disable" : "Enable"}
          </Button>
          <Button onClick={() => setDialog("edit")}>
            <Pencil className="max-sm:hidden" /> Edit
          </Button>
        </>
      )}
      {dialog === "edit" && <SourceForm source={source} onSaved={close} onClose={close} />}
      {dialog === "rotate" && (
        <Confirm
          title={`Give ${name} a new address?`}
          description={atOnce ? "The old one is refused from now on." : "The old one works for 24 hours more."}
          action="Make a new address"
          onConfirm={() =>
            api("POST /api/sources/{id}/rotate", { params, query: { at_once: atOnce } }).then(refreshAll)
          }
          onClose={close}
        >
          <Field inline label="End the old address now" hint="Do so if it has leaked.">
            <Checkbox checked={atOnce} onCheckedChange={(on) => setAtOnce(on === true)} />
          </Field>
        </Confirm>
      )}
      {dialog === "disable" && (
        <Confirm
          title={`Disable ${name}?`}
          description={`Its requests are refused until you enable it again.${watches.length > 0 ? " Its watches stay on." : ""}`}
          action="Disable source"
          onConfirm={() => setEnabled(false).then(refreshAll)}
          onClose={close}
        />
      )}
      {dialog === "delete" && (
        <Confirm
          danger
          title={`Delete ${name}?`}
          description={`Its address stops working for good, and ${name}.* is taken out of the targets' events. What it has sent stays.`}
          action="Delete source"
          onConfirm={remove}
          onClose={close}
        >
          <DeletionCautions id={source.id} />
          {own.length > 0 && <p>These watches are deleted with it: {own.map((watch) => watch.name).join(", ")}.</p>}
        </Confirm>
      )}
    </>
  );
}

function DeletionCautions({ id }: { id: string }): ReactNode {
  const { data } = useApi("GET /api/sources/{id}/deletion", { params: { id } });
  return data && <Cautions diff={data} />;
}
