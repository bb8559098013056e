"use client";

import { createContext, type ReactNode, use, useState } from "react";
import { toast } from "sonner";
import { type ApiError, send } from "@/components/api/client";
import { refreshAll } from "@/components/api/use-api";
import { CatchUpDialog, offerCatchUp } from "@/components/lanes/catch-up";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import type { BlockView } from "@/lib/config/fields";
import type { Diff } from "@/lib/config-edit/diff";
import type { Dependant } from "@/lib/config-edit/review";
import type { LaneView } from "@/lib/health/lanes/schemas";
import { blockWrite, diffOf } from "@/server/api/client/blocks";
import type { QueryOf } from "@/server/api/client/calls";
import { Dependants, tryOut, unlessStored } from "./dependants";
import { Cautions, Effects } from "./diff";
import { SigningSecrets } from "./signing-secrets";
import type { LevelData } from "./use-level";

interface Wording {
  /** The question, such as "Switch ops-bus off?". */
  title: string;
  /** What the effects do not say. A change that has one is always asked about. */
  caution?: string;
  action: string;
  done: string;
  danger?: boolean;
}

/** Shows what a new block would change, and saves it if the user agrees. False if they do not; a refusal is thrown. */
type Save = (read: Pick<LevelData, "scope" | "etag">, block: BlockView, wording: Wording) => Promise<boolean>;

interface Question extends Wording {
  diff: Diff;
  dependants: Dependant[];
  answer(agreed: boolean): void;
}

const SaveContext = createContext<Save>(() => Promise.reject(new Error("There is no BlockSaver above.")));

export function useSaveBlock(): Save {
  return use(SaveContext);
}

/** Holds the dialogs of a save, so that a signing secret outlives the form that made it. */
export function BlockSaver({ children }: { children: ReactNode }): ReactNode {
  const [question, setQuestion] = useState<Question>();
  const [secrets, setSecrets] = useState<Record<string, string>>();
  const [catchingUp, setCatchingUp] = useState<LaneView>();

  const save: Save = async ({ scope, etag }, block, wording) => {
    const put = (query: QueryOf<"PUT /api/webhooks">, ifMatch?: string | null) =>
      send(blockWrite(scope, { query: { ...query, new_events: true }, body: block, ifMatch })).then(
        ({ data }) => data,
        rewordConflict,
      );
    const dryRun = (remove_dependants?: true, ifMatch?: string | null) =>
      put({ dry_run: true, remove_dependants }, ifMatch).then(diffOf);
    const recover = (error: ApiError) => unlessStored(error, dryRun);
    const preview = await tryOut((remove) => dryRun(remove, etag)).catch(recover);
    if (!preview) await refreshAll();
    if (!preview?.result.changed) return true;
    const { result: diff, dependants } = preview;

    const reachesBelowGlobal =
      diff.effects_left_out || diff.effects.some(({ scopes }) => scopes.some((named) => named.scope !== "global"));
    try {
      if (reachesBelowGlobal || wording.caution || [...diff.cautions, ...diff.warnings, ...dependants].length > 0) {
        const agreed = await new Promise((answer) => setQuestion({ ...wording, diff, dependants, answer }));
        if (!agreed) return false;
      }
      const saved = await put({ remove_dependants: dependants.length > 0 || undefined }, etag).catch(recover);
      await refreshAll();
      if (saved && "signing_secrets" in saved) setSecrets(saved.signing_secrets);
      toast.success(wording.done);
      for (const { name, change, fields } of diff.levels.flatMap(({ targets }) => targets)) {
        if (change === "added" && fields.some(({ field }) => /^url(_env)?$/.test(field)))
          void offerCatchUp(`${scope}|${name}`, setCatchingUp);
      }
      return true;
    } finally {
      setQuestion(undefined);
    }
  };

  return (
    <SaveContext value={save}>
      {children}
      {question && <Review {...question} />}
      {catchingUp && <CatchUpDialog lane={catchingUp} hours={24} onClose={() => setCatchingUp(undefined)} />}
      {secrets && <SigningSecrets secrets={secrets} onClose={() => setSecrets(undefined)} />}
    </SaveContext>
  );
}

function rewordConflict(error: ApiError): never {
  if (error.code === "stale")
    error.message = "Someone else saved this level meanwhile, so nothing was changed. Look again.";
  throw error;
}

function Review({ title, caution, action, danger, diff, dependants, answer }: Question): ReactNode {
  const [agreed, setAgreed] = useState(dependants.length === 0);
  const [busy, setBusy] = useState(false);

  function confirm(): void {
    setBusy(true);
    answer(true);
  }

  const footer = (
    <>
      <Button onClick={() => answer(false)}>Back</Button>
      <Button variant={danger ? "danger" : "primary"} disabled={!agreed} busy={busy} onClick={confirm}>
        {action}
      </Button>
    </>
  );
  return (
    <Dialog
      title={title}
      description={caution ?? "This is what it changes."}
      footer={footer}
      onClose={() => answer(false)}
      className="max-w-xl"
    >
      <div className="space-y-4">
        <Cautions diff={diff} />
        {dependants.length > 0 && <Dependants dependants={dependants} agreed={agreed} onAgree={setAgreed} />}
        {(diff.effects.length > 0 || !caution) && <Effects diff={diff} />}
      </div>
    </Dialog>
  );
}
