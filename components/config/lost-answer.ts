import { toast } from "sonner";
import type { ApiError } from "@/components/api/client";
import type { Diff } from "@/lib/config-edit/diff";

/**
 * Finds out whether a save whose answer was lost went through: it did if the same save would now change nothing.
 * A second try at it is refused as stale, so that counts too. Any other failure is thrown on.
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
