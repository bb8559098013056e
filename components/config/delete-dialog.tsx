"use client";

import { type ReactNode, useEffect, useState } from "react";
import { toast } from "sonner";
import { mutate } from "swr";
import { api } from "@/components/api/client";
import { Confirm } from "@/components/ui/confirm";
import type { Diff } from "@/lib/config-edit/diff";
import type { Dependant } from "@/lib/config-edit/review";
import { accountOf, uidOf } from "@/server/api/client/blocks";
import { prepare, urlOf } from "@/server/api/client/calls";
import { Dependants, tryOut } from "./dependants";
import { Cautions, Effects } from "./diff";
import { SaveRefusal } from "./save-refusal";
import { kindOf } from "./scopes";
import type { ScopeSummary } from "./tree-rows";
import { useScope } from "./use-scope";

interface Props {
  summary: ScopeSummary;
  onClose(): void;
}

export function DeleteDialog({ summary: { scope, title }, onClose }: Props): ReactNode {
  const [, choose] = useScope();
  const [preview, setPreview] = useState<{ result: Diff; dependants: Dependant[] }>();
  const [error, setError] = useState<Error>();
  const [agreed, setAgreed] = useState(false);
  const kind = kindOf(scope);
  const hasDependants = Boolean(preview?.dependants.length);

  useEffect(() => {
    tryOut((remove_dependants) => api("GET /api/scopes/deletion", { query: { scope, remove_dependants } })).then(
      setPreview,
      setError,
    );
  }, [scope]);

  async function remove(): Promise<void> {
    const query = { remove_dependants: hasDependants || undefined };
    if (kind === "pair") await api("DELETE /api/pairs/{uid}", { params: { uid: uidOf(scope) } });
    else await api("DELETE /api/accounts", { query: { ...accountOf(scope), ...query } });
    choose("global");
    // Not `refreshAll`, which would ask once more for the scope that is gone.
    await mutate(urlOf(prepare("GET /api/scopes")));
    toast.success(`Deleted ${title}`);
  }

  const pairs = kind === "account" ? " Its pairs stay, without its settings." : "";
  return (
    <Confirm
      danger
      title={<span className="wrap-anywhere">Delete {title}?</span>}
      description={`Its settings and its own targets go.${pairs} Events that are already stored say no more than they do now, and go nowhere new. A new event brings the ${kind} back, without its settings.`}
      action={`Delete ${kind}`}
      disabled={!preview || (hasDependants && !agreed)}
      onConfirm={remove}
      onClose={onClose}
    >
      {error && <SaveRefusal error={error} />}
      {preview && (
        <>
          <Cautions diff={preview.result} />
          {hasDependants && <Dependants dependants={preview.dependants} agreed={agreed} onAgree={setAgreed} />}
          <h3 className="font-medium">For later events</h3>
          <Effects diff={preview.result} />
        </>
      )}
    </Confirm>
  );
}
