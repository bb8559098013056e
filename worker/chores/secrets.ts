import { lanesOf } from "@/lib/config/lanes";
import { recordSecrets } from "@/lib/queue/lanes/leases";
import { missingSecrets } from "@/lib/transport/secrets";
import type { Services } from "../lane/services";

/** Records which variables and key files this worker lacks, for `doctor` and the status, and its variables' names. */
export async function reportMissingSecrets({ ctx, routing }: Services, workerId: string): Promise<void> {
  const missing: { target_key: string; source: string }[] = [];
  for (const [target_key, { uses }] of lanesOf(routing.configuration)) {
    const sources = new Set<string>();
    for (const target of new Set(uses.map((use) => use.target))) {
      for (const source of await missingSecrets(target, ctx.settings)) sources.add(source);
    }
    for (const source of sources) missing.push({ target_key, source });
  }
  const variables = Object.keys(process.env).filter((name) => process.env[name]);
  await recordSecrets(ctx.db.sql, workerId, missing, variables);
}
