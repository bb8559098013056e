import type { Sql } from "@/lib/base/db/sql";
import type { Configuration } from "@/lib/config/configuration";
import { prefixOf } from "@/lib/events/patterns";
import { accountScope, pairScope } from "@/lib/events/scope";
import { type WatchState, watchesOf } from "@/lib/policy/watch";
import type { PlannedEvent } from "./insert";

const NOTE_SIGNS = `
  insert into watch_signs (event_id, type, source_id, scopes)
  select * from jsonb_to_recordset($1::jsonb) as sign (event_id text, type text, source_id text, scopes jsonb)`;

export function isWatched(configuration: Configuration, { event }: PlannedEvent): boolean {
  return configuration.watches.size > 0 && watchesOf(configuration, event.type).length > 0;
}

/** Leaves word of new events for the watches. It commits with them, so a watch cannot miss one that commits late. */
export async function noteForWatches(sql: Sql, configuration: Configuration, fresh: PlannedEvent[]): Promise<void> {
  const signs = new Map<string, object>();
  for (const { event, plan } of fresh.filter((item) => isWatched(configuration, item))) {
    const { event_id, type, subject } = event;
    const source_id = configuration.sources.get(prefixOf(type))?.id;
    const scopes = ["global", plan.account && accountScope(plan.account), subject.pair && pairScope(subject.pair)];
    // Of a commit's events that are alike, the last says all that a watch needs.
    const alike = JSON.stringify([type, scopes]);
    signs.delete(alike);
    signs.set(alike, { event_id, type, source_id, scopes });
  }
  if (signs.size > 0) await sql(NOTE_SIGNS, [JSON.stringify([...signs.values()])]);
}

const TIMES = ["counts_from", "last_seen_at", "due_at", "missed_at", "started_at"] as const;
const STATE = [...TIMES, "retell", "failure_id", "run_seconds"];

/** By id, how the watches stand that are switched on and meet the condition. */
export async function readStates(sql: Sql, condition: string, values?: unknown[]): Promise<Map<string, WatchState>> {
  const rows = await sql<WatchState & { id: string }>(
    `select id, ${STATE} from watches where settings ->> 'enabled' is distinct from 'false' and (${condition})`,
    values,
  );
  return new Map(rows.map(({ id, ...state }) => [id, { ...state, ...timesAs(Number, state) }]));
}

export async function saveStates(sql: Sql, states: Map<string, WatchState>): Promise<void> {
  if (states.size === 0) return;
  const rows = [...states].map(([id, state]) => ({ id, ...state, ...timesAs((time) => new Date(time), state) }));
  await sql(
    `update watches set (${STATE}) = (${STATE.map((column) => `given.${column}`)})
     from jsonb_populate_recordset(null::watches, $1::jsonb) given where watches.id = given.id`,
    [JSON.stringify(rows)],
  );
}

function timesAs(convert: (time: number) => unknown, state: WatchState): object {
  return Object.fromEntries(TIMES.map((column) => [column, state[column] && convert(state[column])]));
}
