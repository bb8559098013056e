import type { Db } from "@/lib/base/db/database";
import { laneHint, notify } from "@/lib/base/db/notify";
import type { Configuration } from "@/lib/config/configuration";
import { lanesOf } from "@/lib/config/lanes";
import { routeEvent } from "@/lib/config/route-event";
import type { LaneEntry } from "@/lib/config/routing";
import { deadLetter } from "../dead-letter";
import { creditPause } from "./state";

/** All that an event's route depends on. */
interface Kind {
  type: string;
  pair_uid: string | null;
  account_provider: string;
  account_email: string | null;
}

const KIND = "type, pair_uid, account_provider, account_email";
const WAITING = `(select ctid as place, event_seq from waiting_deliveries where lane_id = $1) waiting,
  lateral (select ${KIND} from events where seq = event_seq offset 0) event`;
const OF_KINDS = `ctid = any(array(
  select place from ${WAITING}
  where jsonb_build_array(${KIND}) in (select jsonb_array_elements($2::jsonb))))`;

/** The names whose deliveries may belong in another lane after a change: a `url` came or went, or a pair moved. */
export function reroutedNames(before: Configuration, after: Configuration): Set<string> {
  const [was, is] = [lanesOf(before), lanesOf(after)];
  const names = new Set<string>();
  for (const [key, { name }] of [...was, ...is]) if (was.has(key) !== is.has(key)) names.add(name);
  const keys = new Map([...was].flatMap(([key, { name, uses }]) => uses.map(({ scope }) => [`${scope}|${name}`, key])));
  for (const [key, { name, uses }] of is) {
    if (uses.some(({ scope }) => (keys.get(`${scope}|${name}`) ?? key) !== key)) names.add(name);
  }
  return names;
}

/**
 * Moves what waits in a lane to where the configuration now sends it. That is done with the change itself:
 * left to the worker, later events would be in the new lane first. All the lanes must be locked.
 */
export async function moveWaiting(tx: Db, after: Configuration, from: LaneEntry, lanes: LaneEntry[]): Promise<void> {
  const kindsByKey = new Map<string, unknown[]>();
  for (const kind of await tx.sql<Kind>(`select distinct ${KIND} from ${WAITING}`, [from.id])) {
    const { type, pair_uid: pair, account_provider: provider, account_email: email } = kind;
    const { targets } = routeEvent(after, type, { pair, account: email ? { provider, email } : null });
    const key = targets.find(({ name }) => name === from.name)?.target_key;
    if (!key || key === from.target_key) continue;
    if (!kindsByKey.has(key)) kindsByKey.set(key, []);
    kindsByKey.get(key)?.push([type, pair, provider, email]);
  }
  if (kindsByKey.size > 0) await creditPause(tx, from.id);

  for (const to of lanes.filter(({ target_key }) => kindsByKey.has(target_key))) {
    const values = [from.id, JSON.stringify(kindsByKey.get(to.target_key))];
    if (to.state === "disabled") {
      await deadLetter(tx.sql, "target_disabled", OF_KINDS, values);
      continue;
    }
    // A back-off from the old receiver does not apply to the new one.
    const move = `update waiting_deliveries set lane_id = $3, due_at = least(due_at, now()) where ${OF_KINDS}`;
    await tx.sql(move, [...values, to.id]);
    await notify(tx.sql, laneHint("lanes", [to.id]));
  }
}
