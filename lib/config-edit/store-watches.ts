import { isDeepStrictEqual } from "node:util";
import type { Sql } from "@/lib/base/db/sql";
import type { Configuration } from "@/lib/config/configuration";
import { changedKeys } from "@/lib/config/edits";
import type { WatchSettings } from "@/lib/config/watches";
import { dueAfter, isOverdue } from "@/lib/policy/watch";

interface State {
  counts_from: Date;
  last_seen_at: Date | null;
  due_at: Date | null;
  missed_at: Date | null;
}

/** Writes the watches that differ, each with the state that follows from its change. */
export async function storeWatches(sql: Sql, before: Configuration, after: Configuration): Promise<void> {
  const ids = changedKeys(before.watches, after.watches);
  if (ids.length === 0) return;
  // The clock's row is the turn: no worker checks the watches meanwhile.
  const [{ now }] = (await sql("select now() from watch_clock for update")) as [{ now: Date }];
  const states = await sql<State & { id: string }>("delete from watches where id = any($1::uuid[]) returning *", [ids]);
  const rows = ids.flatMap((id) => {
    const watch = after.watches.get(id);
    if (!watch) return [];
    const earlier = states.find((state) => state.id === id);
    const state = stateAfter(earlier, before.watches.get(id)?.settings, watch.settings, now);
    return { ...state, ...watch, name: watch.settings.name };
  });
  await sql("insert into watches select * from jsonb_populate_recordset(null::watches, $1::jsonb)", [
    JSON.stringify(rows),
  ]);
}

function stateAfter(state: State | undefined, was: WatchSettings | undefined, is: WatchSettings, now: Date): State {
  const keeps = (...members: (keyof WatchSettings)[]): boolean =>
    members.every((member) => isDeepStrictEqual(was?.[member], is[member]));
  if (!state || !keeps("events", "scope", "enabled")) {
    const last_seen_at = (keeps("events", "scope") && state?.last_seen_at) || null;
    const due_at = is.enabled === false ? null : new Date(dueAfter(is, Number(now)));
    return { counts_from: now, last_seen_at, due_at, missed_at: null };
  }
  if (!state.due_at || keeps("every_seconds", "cron", "time_zone")) return state;
  // The job did not have to keep the times of a new cron before now.
  const from = is.cron ? Number(now) : Math.max(Number(state.last_seen_at), Number(state.counts_from));
  const due = dueAfter(is, from);
  return { ...state, due_at: new Date(due), missed_at: isOverdue(is, due, 0, Number(now)) ? state.missed_at : null };
}
