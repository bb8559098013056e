// Which events a watch counts.
import type { Configuration } from "@/lib/config/configuration";
import type { WatchSettings } from "@/lib/config/watches";
import { prefixOf, reaches } from "@/lib/events/patterns";
import { accountOf, accountScope, pairScope, type SubjectRow } from "@/lib/events/scope";

type Subject = Pick<WatchSettings, "events" | "scope">;

/**
 * Whether an event of this type is a sign of life. A job that only ever starts, or fails, is not doing its work, so a
 * ping source's `started` and `failed` count only where they are named in full.
 */
export function countsType(configuration: Configuration, { events }: Subject, type: string): boolean {
  if (events.includes(type)) return true;
  const source = configuration.sources.get(prefixOf(type));
  if (source?.kind === "ping" && !type.endsWith(".ok")) return false;
  return events.some((wanted) => reaches(wanted, type, source !== undefined));
}

export function countsSubject({ scope = "global" }: Subject, row: SubjectRow): boolean {
  const account = accountOf(row);
  return ["global", row.pair_uid !== null && pairScope(row.pair_uid), account && accountScope(account)].includes(scope);
}
