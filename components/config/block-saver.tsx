import { createContext, type ReactNode, use, useState } from "react";
import { toast } from "sonner";
import { type ApiError, send } from "@/components/api/client";
import { refreshAll } from "@/components/api/use-api";
import { CatchUpDialog, offerCatchUp } from "@/components/lanes/catch-up";
import { Code } from "@/components/ui/code";
import { Confirm, ShownOnce } from "@/components/ui/dialog";
import type { BlockView } from "@/lib/config/fields";
import type { Diff } from "@/lib/config-edit/diff";
import type { LaneView } from "@/lib/health/lanes/schemas";
import { blockWrite, diffOf } from "@/server/api/client/blocks";
import type { QueryOf } from "@/server/api/client/calls";
import { Cautions, Effects } from "./diff";
import type { LevelData } from "./level";
import { type DryRun, tryOut, useConsent } from "./refusals";

interface Wording {
  /** The question, such as "Switch ops-bus off?". */
  title: string;
  /** What the effects do not say. A change that has one is always asked about. */
  caution?: string;
  action: string;
  done: string;
  danger?: boolean;
}

export function switchWording(what: string, on: boolean): Wording {
  const word = on ? "on" : "off";
  return { title: `Switch ${what} ${word}?`, action: `Switch ${word}`, done: `Switched ${what} ${word}` };
}

/** Shows what a new block would change, and saves it if the user agrees. False if they do not; a refusal is thrown. */
type Save = (read: Pick<LevelData, "scope" | "etag">, block: BlockView, wording: Wording) => Promise<boolean>;

interface Question extends Wording, DryRun {
  onConfirm(): Promise<unknown>;
  onClose(): void;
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
    const put = async (query: QueryOf<"PUT /api/webhooks">, ifMatch?: string | null) => {
      const request = blockWrite(scope, { query: { ...query, new_events: true }, body: block, ifMatch });
      return (await send(request).catch(rewordConflict)).data;
    };
    const recover = (error: ApiError) => unlessStored(error, () => put({ dry_run: true }).then(diffOf));
    const dryRun = (remove_dependants?: true) => put({ dry_run: true, remove_dependants }, etag).then(diffOf);
    const tried = await tryOut(dryRun).catch(recover);
    if (!tried) await refreshAll();
    if (!tried?.diff.changed) return true;

    const write = async (): Promise<true> => {
      const saved = await put({ remove_dependants: tried.remove_dependants }, etag).catch(recover);
      await refreshAll();
      if (saved && "signing_secrets" in saved) setSecrets(saved.signing_secrets);
      toast.success(wording.done);
      for (const { name, change, fields } of tried.diff.levels.flatMap(({ targets }) => targets)) {
        if (change === "added" && fields.some(({ field }) => /^url(_env)?$/.test(field)))
          void offerCatchUp(`${scope}|${name}`, setCatchingUp);
      }
      return true;
    };
    if (!wording.caution && !needsReview(tried)) return write();
    return new Promise<boolean>((resolve) => {
      function onConfirm(): Promise<unknown> {
        const writing = write();
        resolve(writing);
        return writing;
      }
      setQuestion({ ...wording, ...tried, onConfirm, onClose: () => resolve(false) });
    }).finally(() => setQuestion(undefined));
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

/** A change that is only about the global level, and draws no warning, is saved without a question. */
function needsReview({ diff: { effects, effects_left_out, cautions, warnings }, dependants = [] }: DryRun): boolean {
  const reachesBelowGlobal = effects.some(({ scopes }) => scopes.some(({ scope }) => scope !== "global"));
  return reachesBelowGlobal || Boolean(effects_left_out) || [...cautions, ...warnings, ...dependants].length > 0;
}

function rewordConflict(error: ApiError): never {
  if (error.code === "stale")
    error.message = "Someone else saved this level meanwhile, so nothing was changed. Look again.";
  throw error;
}

/**
 * Finds out whether a save whose answer was lost went through: it did if the same save would now change nothing.
 * Repeating such a save is refused as stale, so that refusal is checked too. Any other failure is rethrown.
 */
export async function unlessStored(error: ApiError, dryRun: () => Promise<Diff>): Promise<undefined> {
  const inDoubt = error.isOutage || error.code === "stale";
  const diff = inDoubt ? await dryRun().catch(() => undefined) : undefined;
  if (!diff || diff.changed) throw error;
  toast.info("It is stored, though no answer said so", {
    description: "If the save made a signing secret, rotate it to get one that you can see.",
  });
  return undefined;
}

function Review({ title, caution, action, danger, diff, dependants, onConfirm, onClose }: Question): ReactNode {
  const consent = useConsent(dependants);
  return (
    <Confirm
      {...{ title, action, danger, onConfirm, onClose }}
      description={caution ?? "This is what it changes."}
      cancel="Back"
      disabled={consent.isWithheld}
      className="max-w-xl"
    >
      <Cautions diff={diff} />
      {consent.question}
      {(diff.effects.length > 0 || !caution) && <Effects diff={diff} />}
    </Confirm>
  );
}

export function SigningSecrets({ secrets, onClose }: { secrets: Record<string, string>; onClose(): void }): ReactNode {
  const names = Object.keys(secrets);
  const labelled = Object.entries(secrets).map(([name, value]) => ({ label: `signing secret of ${name}`, value }));
  return (
    <ShownOnce
      title={names.length === 1 ? `Signing secret of ${names[0]}` : "Signing secrets"}
      secrets={labelled}
      onClose={onClose}
    >
      <p className="text-muted">
        With it, a receiver can check the <Code>Webhook-Signature</Code> header using any Standard Webhooks library. A
        receiver that does not check needs nothing. If you lose it, rotate it on the target's page.
      </p>
    </ShownOnce>
  );
}
