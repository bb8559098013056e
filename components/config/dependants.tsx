"use client";

import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { ApiError } from "@/components/api/client";
import { FirstFew } from "@/components/ui/disclosure";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Checkbox } from "@/components/ui/toggles";
import { formatCount } from "@/lib/base/counts";
import type { Diff } from "@/lib/config-edit/diff";
import type { Dependant } from "@/lib/config-edit/review";
import { scopeName } from "./scopes";

/** The lower levels' entries that a refusal lists, if removing them would let the change through. Else it rethrows. */
function removableIn(error: unknown): Dependant[] {
  const dependants = error instanceof ApiError ? (error.problem.dependants as Dependant[] | undefined) : undefined;
  const isOnlyFault = dependants && (error as ApiError).errors.length <= dependants.length;
  if (isOnlyFault && dependants.every(({ removable }) => removable)) return dependants;
  throw error;
}

/** Makes a dry run. If only dependants refuse it, makes it again as if they were removed. */
export async function tryOut<Result>(
  dryRun: (removeDependants?: true) => Promise<Result>,
): Promise<{ result: Result; dependants: Dependant[] }> {
  try {
    return { result: await dryRun(), dependants: [] };
  } catch (error) {
    const dependants = removableIn(error);
    return { result: await dryRun(true), dependants };
  }
}

interface Removal {
  /** False when dependants stood in the way. */
  send(write: (query: { remove_dependants?: true }) => Promise<unknown>): Promise<boolean>;
  notice: ReactNode;
}

/** For a write that has no dry run: a first refusal lists the dependants, and the second request removes them if agreed. */
export function useDependants(): Removal {
  const [dependants, setDependants] = useState<Dependant[]>([]);
  const [agreed, setAgreed] = useState(false);
  return {
    async send(write) {
      try {
        await write(agreed ? { remove_dependants: true } : {});
        return true;
      } catch (error) {
        setDependants(removableIn(error));
        return false;
      }
    },
    notice: dependants.length > 0 && <Dependants dependants={dependants} agreed={agreed} onAgree={setAgreed} />,
  };
}

interface Props {
  dependants: Dependant[];
  agreed: boolean;
  onAgree(agreed: boolean): void;
}

export function Dependants({ dependants, agreed, onAgree }: Props): ReactNode {
  return (
    <Notice tone="warn" title="Lower levels depend on this">
      <p>These settings would stop working, so they have to go too:</p>
      <div className="mt-1.5 space-y-0.5">
        <FirstFew items={dependants} few={8} more={(count) => `and ${formatCount(count)} more`}>
          {(dependant) => (
            <p key={`${dependant.scope}|${dependant.name}`} className="wrap-anywhere">
              <span className="font-medium text-ink">{dependant.name}</span> at {scopeName(dependant)}
            </p>
          )}
        </FirstFew>
      </div>
      <Field inline label="Remove them in the same step" className="mt-2.5 text-ink">
        <Checkbox checked={agreed} onCheckedChange={(checked) => onAgree(checked === true)} />
      </Field>
    </Notice>
  );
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
