import type { Sql } from "@/lib/base/db/sql";
import { type Configuration, labelOf } from "@/lib/config/configuration";
import { accountScope, pairScope, type Scope } from "@/lib/events/scope";
import type { EventDetail, EventItem } from "./schemas";

type PassedOver = EventDetail["passed_over"];

/** The targets that an event's routing never met: those of other pairs and accounts, and those added since. */
export async function targetsElsewhere(
  sql: Sql,
  configuration: Configuration,
  event: EventItem,
  met: PassedOver,
): Promise<PassedOver> {
  const own = ["global", event.pair && pairScope(event.pair.uid), event.account && accountScope(event.account)];
  const targets = await sql<{ name: string; scopes: Scope[]; applies: boolean; later: boolean | null }>(
    `select name, array_agg(scope order by id) as scopes, bool_or(scope = any($2::text[])) as applies,
            min(created_at) filter (where scope = any($2::text[])) > $3::timestamptz as later
     from lanes where removed_at is null and name <> all($1::text[]) group by name order by name`,
    [
      [...met.map(({ name }) => name), ...event.deliveries.map(({ target_name }) => target_name)],
      own.filter(Boolean),
      event.received_at,
    ],
  );
  return targets.map(({ name, scopes: [first = "global", ...others], applies, later }) => {
    if (later) return { name, reason: "it was added after this event came in" };
    if (applies)
      return { name, reason: "it was not set up when this event came in, or its delivery is past retention" };
    const more = others.length > 0 ? ` and ${others.length} more` : "";
    return { name, reason: `it only gets the events of ${labelOf(configuration, first)}${more}` };
  });
}
