import type { Sql } from "@/lib/base/db/sql";
import { type Configuration, labelOf } from "@/lib/config/configuration";
import { accountScope, pairScope, type Scope } from "@/lib/events/scope";
import type { EventDetail, EventItem } from "./schemas";

type PassedOver = EventDetail["passed_over"];

/** Why each target has no delivery of an event. `then` is what its routing said, in the names of that time. */
export async function passedOver(
  sql: Sql,
  configuration: Configuration,
  event: EventItem & { seq: number },
  then: PassedOver,
): Promise<PassedOver> {
  const own = ["global", event.pair && pairScope(event.pair.uid), event.account && accountScope(event.account)];
  const scopes = own.filter((scope) => scope !== null);
  const names = await presentNames(sql, scopes, event.seq);
  const met = then
    .map(({ name, reason }) => ({ name: names.get(name) ?? name, reason }))
    // A backfill may have made up for it since.
    .filter(({ name }) => !event.deliveries.some(({ target_name }) => target_name === name));
  return [...met, ...(await targetsElsewhere(sql, configuration, event, scopes, met))];
}

/** Today's names of the targets at these scopes that were renamed after an event, by the names that they had then. */
async function presentNames(sql: Sql, scopes: string[], seq: number): Promise<Map<string, string>> {
  const renamed = await sql<{ was: string; name: string }>(
    `select distinct on (former.name) former.name as was, lanes.name from former_names former join lanes on id = lane_id
     where last_event_seq >= $2::bigint and scope = any($1::text[]) order by former.name, last_event_seq`,
    [scopes, seq],
  );
  return new Map(renamed.map(({ was, name }) => [was, name]));
}

/** The targets that an event's routing never met: those of other pairs and accounts, and those added since. */
async function targetsElsewhere(
  sql: Sql,
  configuration: Configuration,
  event: EventItem,
  own: string[],
  met: PassedOver,
): Promise<PassedOver> {
  const targets = await sql<{ name: string; scopes: Scope[]; applies: boolean; later: boolean | null }>(
    `select name, array_agg(scope order by id) as scopes, bool_or(scope = any($2::text[])) as applies,
            min(created_at) filter (where scope = any($2::text[])) > $3::timestamptz as later
     from lanes where removed_at is null and name <> all($1::text[]) group by name order by name`,
    [
      [...met.map(({ name }) => name), ...event.deliveries.map(({ target_name }) => target_name)],
      own,
      event.received_at,
    ],
  );
  return targets.map(({ name, scopes: [first = "global", ...others], applies, later }) => {
    if (later) return { name, reason: "it was added after this event came in" };
    if (applies) return { name, reason: "no record is left of a delivery, or of why there was none" };
    const more = others.length > 0 ? ` and ${others.length} more` : "";
    return { name, reason: `it only gets the events of ${labelOf(configuration, first)}${more}` };
  });
}
