// Nearly every delivery arrives at its first attempt, with nothing to remark. `finished_deliveries` keeps such an attempt
// in columns: as JSON in `history`, it would take more disk and be a tenth of the database's work in a drain.
import type { StoredAttempt } from "@/lib/events/delivery";
import type { Verdict } from "@/lib/policy/verdict";

export function loneAttempt({ state, history }: Verdict): StoredAttempt | undefined {
  const first = state === "delivered" && history?.length === 1 ? history[0] : undefined;
  return first?.note || first?.summary ? undefined : first;
}

/** SQL for all the attempts of a finished delivery. */
export const WHOLE_HISTORY = `case when sent_at is null then history else history || jsonb_strip_nulls(jsonb_build_object(
  'attempt', attempts, 'at', (ms(sent_at))::bigint, 'latency_ms', latency_ms, 'status', last_status)) end`;
