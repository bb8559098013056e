import { isDeepStrictEqual } from "node:util";
import { laneHint, notify } from "@/lib/base/db/notify";
import type { Sql } from "@/lib/base/db/sql";
import { type Configuration, hasScope, pairAt, scopesOf } from "@/lib/config/configuration";
import type { EffectiveTarget } from "@/lib/config/fields";
import { type ConfiguredLane, laneKeysByName, lanesOf } from "@/lib/config/lanes";
import { resolutionOf } from "@/lib/config/resolve";
import { closeRemoved } from "../problems";
import type { RewriteOrder } from "../rewrites/begin";
import { closeBreaker } from "./breaker";
import { lockLanes } from "./leases";
import { endPauses } from "./state";

interface StoredLane {
  id: number;
  target_key: string;
  present: boolean;
  /** Whether closing its breaker would change anything. */
  failing: boolean;
}

/** Not `on conflict`, which would use up an id for every lane that comes back. */
const ADD_LANES = `
  insert into lanes (target_key, scope, name)
  select * from json_to_recordset(:lanes::json) as wanted (target_key text, scope text, name text)
  where target_key not in (select target_key from lanes)`;

const READ_LANES = `
  select id, target_key, removed_at is null as present,
         failed_tries > 0 or breaker_opened_at is not null or hold_until is not null or (
           select sum(count) from lane_tallies where lane_id = lanes.id and state = 'retrying') > 0 as failing
  from lanes where target_key in (select json_array_elements_text(:keys::json))`;

const REVIVE = "update lanes set removed_at = null where id = any(:lanes::int[])";
/** Active, so that a worker looks at what is replayed into it, and so that it starts afresh if it comes back. */
const REMOVE = "update lanes set removed_at = now(), state = 'active' where id = any(:lanes::int[])";

/** Makes the lanes follow a change of the configuration, in the transaction that stores it. Says what their backlogs need. */
export async function syncLanes(sql: Sql, before: Configuration, after: Configuration): Promise<RewriteOrder[]> {
  const [was, is] = [lanesOf(before), lanesOf(after)];
  const moves = movesOf(before, after);
  const changed = [...new Set([...was.keys(), ...is.keys()])].filter((key) => !isUntouched(was.get(key), is.get(key)));
  const added = [...is]
    .filter(([key]) => !was.has(key))
    .map(([target_key, { scope, name }]) => ({ target_key, scope, name }));
  await sql(ADD_LANES, { lanes: JSON.stringify(added) });
  const keys = JSON.stringify([...changed, ...moves.from, ...moves.into]);
  const stored = await sql<StoredLane>(READ_LANES, { keys });
  const fires = (lanes: typeof is, { target_key }: StoredLane): boolean => !!lanes.get(target_key)?.uses.length;
  const revived = stored.filter(({ target_key, present }) => !present && is.has(target_key));
  const removed = stored.filter(({ target_key, present }) => present && !is.has(target_key));
  const silenced = stored.filter((lane) => is.has(lane.target_key) && fires(was, lane) && !fires(is, lane));
  const edited = stored.filter(({ target_key: key, failing }) => failing && isEdited(was.get(key), is.get(key)));
  const touched = [...revived, ...removed, ...silenced, ...edited];
  const sources = stored.filter(({ target_key }) => moves.from.has(target_key));
  const receivers = sources.length > 0 ? stored.filter(({ target_key }) => moves.into.has(target_key)) : [];

  // Events that are being taken in under the old routes must be there to be moved, and further ones must wait.
  if (receivers.some(({ target_key }) => is.get(target_key)?.target.ordered)) {
    await sql("lock table events in share mode");
  }
  if (touched.length > 0) {
    await lockLanes(sql, idsOf(touched));
    await sql(REVIVE, { lanes: idsOf(revived) });
    await endPauses(sql, idsOf(removed));
    await sql(REMOVE, { lanes: idsOf(removed) });
    await closeBreaker(sql, idsOf([...removed, ...edited]));
    await notify(sql, laneHint("breaker", idsOf(touched)));
  }
  await closeRemoved(sql, before, after, idsOf(removed));
  return [
    { change: { kind: "move" }, lanes: idsOf(sources), into: idsOf(receivers) },
    { change: { kind: "target_removed" }, lanes: idsOf(removed) },
    { change: { kind: "target_disabled" }, lanes: idsOf(silenced) },
  ];
}

function isUntouched(was: ConfiguredLane | undefined, is: ConfiguredLane | undefined): boolean {
  if (!was || !is || was.uses.length !== is.uses.length) return false;
  return was.uses.every(
    ({ scope, target }, index) => is.uses[index]?.scope === scope && is.uses[index].target === target,
  );
}

/** A new scope that only inherits the target is no edit: adding a pair must not close every breaker above it. */
function isEdited(was: ConfiguredLane | undefined, is: ConfiguredLane | undefined): boolean {
  if (!was || !is) return was !== is;
  const known = new Set(was.uses.map(({ target }) => target));
  const now = new Map(is.uses.map(({ scope, target }) => [scope, target]));
  const knownScopes = new Set(was.uses.map(({ scope }) => scope));
  return (
    was.uses.some(({ scope, target }) => !isSame(target, now.get(scope))) ||
    is.uses.some(({ scope, target }) => !knownScopes.has(scope) && ![...known].some((old) => isSame(old, target)))
  );
}

function isSame(a: EffectiveTarget, b: EffectiveTarget | undefined): boolean {
  return a === b || isDeepStrictEqual({ ...a, sources: null }, { ...b, sources: null });
}

function idsOf(lanes: StoredLane[]): number[] {
  return lanes.map(({ id }) => id);
}

/** By their keys, the lanes that a change may take deliveries out of, and those it may put them in. */
interface Moves {
  from: Set<string>;
  into: Set<string>;
}

/** Deliveries move when a scope's target gets another lane: a `url` came or went, or a pair changed its account. */
function movesOf(before: Configuration, after: Configuration): Moves {
  const [was, is] = [lanesOf(before), lanesOf(after)];
  const [from, into, names] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const scope of scopesOf(after)) {
    const [earlier, now] = [resolutionOf(before, scope), resolutionOf(after, scope)];
    if (earlier === now) continue;
    for (const [name, { target }] of now.outcomes) {
      const key = earlier.outcomes.get(name)?.target.target_key;
      if (key === target.target_key || !is.has(target.target_key)) continue;
      into.add(target.target_key);
      if (key) from.add(key);
      if (!hasScope(before, scope)) names.add(name);
    }
  }
  // The events of a pair that was not known went by the account that each named.
  for (const key of [...names].flatMap((name) => laneKeysByName(before).get(name) ?? [])) {
    if (!pairAt(before, was.get(key)?.scope ?? "global")) from.add(key);
  }
  // What waits for the URL of a deleted scope goes nowhere else.
  const remains = (key: string): boolean => was.has(key) && hasScope(after, was.get(key)?.scope ?? "global");
  return { from: new Set([...from].filter(remains)), into };
}
