import { toast } from "sonner";
import type { ApiError } from "@/components/api/client";
import type { Diff } from "@/lib/config-edit/diff";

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
