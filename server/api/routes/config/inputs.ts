import { z } from "zod";
import type { WriteOptions } from "@/lib/config-edit/change";

export const accountQuery = z.object({ provider: z.string().max(256), email: z.string().min(1).max(512) });

export const pairParams = z.object({ uid: z.string().max(512) });

export const dependantsQuery = z.object({
  remove_dependants: z
    .stringbool()
    .optional()
    .describe("Also remove the entries at lower levels that this would break. A refusal lists them as `dependants`."),
});

export const writeQuery = dependantsQuery.extend({
  dry_run: z.stringbool().optional().describe("Check it and answer the diff, but store nothing."),
  new_events: z.stringbool().optional().describe("Take event names that are not known yet, as an import always does."),
  rename: z
    .stringbool()
    .optional()
    .describe("`false` takes a new name with the same URL for a new target, not for a rename."),
});

export function writeOptions(query: z.output<typeof writeQuery>, headers: Headers): WriteOptions {
  return {
    ifMatch: headers.get("if-match"),
    reachedAt: headers.get("x-forwarded-host") ?? headers.get("host"),
    dryRun: query.dry_run,
    newEvents: query.new_events,
    rename: query.rename,
    removeDependants: query.remove_dependants,
  };
}
