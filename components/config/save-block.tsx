import { toast } from "sonner";
import { type ApiError, send } from "@/components/api/client";
import { refreshAll } from "@/components/api/use-api";
import { offerCatchUp } from "@/components/lanes/catch-up";
import { Code } from "@/components/ui/code";
import { ShownOnce } from "@/components/ui/dialog";
import { showDialog } from "@/components/ui/show-dialog";
import type { BlockView } from "@/lib/config/fields";
import type { Diff } from "@/lib/config-edit/diff";
import { blockWrite, diffOf } from "@/server/api/client/blocks";
import type { QueryOf } from "@/server/api/client/calls";
import { Effects } from "./diff";
import type { LevelData } from "./level";
import { type DryRun, Review, tryOut } from "./review";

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
export async function saveBlock(
  { scope, etag }: Pick<LevelData, "scope" | "etag">,
  block: BlockView,
  { caution, done, ...question }: Wording,
): Promise<boolean> {
  const put = async (query: QueryOf<"PUT /api/webhooks">, ifMatch?: string | null) =>
    (await send(blockWrite(scope, { query: { ...query, new_events: true }, body: block, ifMatch }))).data;
  const recover = (error: ApiError) => unlessStored(error, () => put({ dry_run: true }).then(diffOf));
  const dryRun = (remove_dependants?: true) => put({ dry_run: true, remove_dependants }, etag).then(diffOf);
  const tried = await tryOut(dryRun).catch(recover);
  if (!tried) await refreshAll();
  if (!tried?.diff.changed) return true;
  const { diff, remove_dependants } = tried;

  async function write(): Promise<boolean> {
    const saved = await put({ remove_dependants }, etag).catch(recover);
    await refreshAll();
    if (saved && "signing_secrets" in saved) showSigningSecrets(saved.signing_secrets);
    toast.success(done);
    for (const { name, change, fields } of diff.levels.flatMap(({ targets }) => targets)) {
      if (change === "added" && fields.some(({ field }) => /^url(_env)?$/.test(field)))
        void offerCatchUp(`${scope}|${name}`);
    }
    return true;
  }

  if (!caution && !needsReview(tried)) return write();
  let outcome = Promise.resolve(false);
  function agree(): Promise<unknown> {
    outcome = write();
    // A refusal closes the dialog too: it is the caller's to show.
    return Promise.allSettled([outcome]);
  }
  await showDialog(
    <Review {...question} tried={tried} description={caution ?? "This is what it changes."} onSubmit={agree}>
      {(diff.effects.length > 0 || !caution) && <Effects diff={diff} />}
    </Review>,
  );
  return outcome;
}

/** A change that is only about the global level, and draws no warning, is saved without a question. */
function needsReview({ diff: { effects, effects_left_out, cautions, warnings }, dependants = [] }: DryRun): boolean {
  const reachesBelowGlobal = effects.some(({ scopes }) => scopes.some(({ scope }) => scope !== "global"));
  return reachesBelowGlobal || Boolean(effects_left_out) || [...cautions, ...warnings, ...dependants].length > 0;
}

/**
 * Finds out whether a save whose answer was lost went through: it did if the same save would now change nothing.
 * Repeating such a save is refused as stale, so that refusal is checked too. Any other failure is rethrown.
 */
export async function unlessStored(error: ApiError, dryRun: () => Promise<Diff>): Promise<undefined> {
  const inDoubt = error.isOutage || error.code === "stale";
  const diff = inDoubt ? await dryRun().catch(() => undefined) : undefined;
  if (error.code === "stale") error.message = "Someone else saved meanwhile, so nothing was changed. Look again.";
  if (!diff || diff.changed) throw error;
  toast.info("It is stored, though no answer said so", {
    description: "If the save made a signing secret, rotate it to get one that you can see.",
  });
  return undefined;
}

export function showSigningSecrets(secrets: Record<string, string> | undefined): void {
  if (!secrets) return;
  const names = Object.keys(secrets);
  const labelled = Object.entries(secrets).map(([name, value]) => ({ label: `signing secret of ${name}`, value }));
  void showDialog(
    <ShownOnce title={names.length === 1 ? `Signing secret of ${names[0]}` : "Signing secrets"} secrets={labelled}>
      <p className="text-muted">
        With it, a receiver can check the <Code>Webhook-Signature</Code> header using any Standard Webhooks library. A
        receiver that does not check needs nothing. If you lose it, rotate it on the target's page.
      </p>
    </ShownOnce>,
  );
}
