import type { Sql } from "@/lib/base/db/sql";
import type { Routing } from "@/lib/config/routing";
import { memberText } from "@/lib/events/json-text";
import { type PlannedEvent, planEvent } from "./plan";

const TOO_SOON = "at most one transfer.progress per pair goes on in 5 seconds";

export function isGated({ event, plan }: PlannedEvent): boolean {
  return event.type === "transfer.progress" && plan.deliveries.length > 0 && !isFinal(event.data);
}

/** The event that says a transfer is complete always goes on, since no later one would say it. */
function isFinal(data: string): boolean {
  const [bytes, total] = ["bytes", "total"].map((key) => JSON.parse(memberText(data, key) ?? "null"));
  const amount = (value: unknown): number => (typeof value === "object" ? Number.NaN : Number(value));
  return amount(total) > 0 && amount(bytes) >= amount(total);
}

const OPEN_GATES = `
  insert into progress_gates as gate select unnest(:pairs::text[]), now()
  on conflict (pair_uid) do update set passed_at = now() where gate.passed_at <= now() - interval '5 seconds'
  returning pair_uid`;

/** Lets one progress event per pair go on in 5 s, over all processes. The others are stored without deliveries. */
export async function gateProgress(sql: Sql, routing: Routing, planned: PlannedEvent[]): Promise<PlannedEvent[]> {
  const pairOf = ({ event }: PlannedEvent): string => event.subject.pair ?? "";
  const pairs = [...new Set(planned.filter(isGated).map(pairOf))].sort();
  if (pairs.length === 0) return planned;

  const opened = await sql<{ pair_uid: string }>(OPEN_GATES, { pairs });
  const open = new Set(opened.map(({ pair_uid }) => pair_uid));
  return planned.map((item) =>
    !isGated(item) || open.delete(pairOf(item))
      ? item
      : { ...item, plan: planEvent(routing, item.event, { withheld: TOO_SOON }) },
  );
}
