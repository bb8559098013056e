import { isDeepStrictEqual } from "node:util";
import type { Context } from "@/lib/base/context";
import { countDeliveries } from "@/lib/base/counts";
import { withIsoTimes } from "@/lib/base/db/sql";
import { type Configuration, configuredLabel } from "@/lib/config/configuration";
import { goneKeys } from "@/lib/config/edits";
import type { EffectiveTarget } from "@/lib/config/fields";
import { type ConfiguredLane, lanesOf } from "@/lib/config/lanes";
import { resolutionOf } from "@/lib/config/resolve";
import { routeStored } from "@/lib/config/route-stored";
import type { StoredEvent } from "@/lib/events/event";
import { accountOf, type SubjectRow } from "@/lib/events/scope";
import { conditionHolds } from "@/lib/payload/condition";
import { currentRouting } from "@/lib/routing/current";
import { deletedLevels } from "@/lib/routing/store";

/** A condition has to be tried on each event. These bound what one dry run reads for that. */
const MOST_TRIED = 1000;
const MOST_BYTES_TRIED = 65_536;

/** The fields by which an event reaches a lane, and those by which an attempt can still drop it there. */
const ROUTING_FIELDS = ["target_key", "events", "events_excluded"] as const;
const TESTING_FIELDS = ["when", "when_events", "max_age_seconds"] as const;

/** Waiting deliveries that are routed alike. */
interface BacklogGroup extends SubjectRow {
  target_key: string;
  name: string;
  type: string;
  event_seq: number;
}

const WAITING = `json_to_recordset(:losing::json) as losing (target_key text, stored_key text, name text)
  join lanes on lanes.target_key = stored_key join waiting_deliveries on lane_id = id join events on seq = event_seq`;

/** For each target: how much of its backlog the change would turn into dead letters. `before` is `stored` after any renames. */
export async function backlogCautions(
  ctx: Context,
  before: Configuration,
  after: Configuration,
  stored: Configuration,
): Promise<string[]> {
  const deleted = deletedLevels(before, after).map((level) => ({ ...level, last_event_seq: Infinity }));
  // A dry run stores no rename, so the database knows each lane by its old key, which has the same place in `stored`.
  const storedKeys = [...lanesOf(stored).keys()];
  const losing = [...lanesOf(before)].flatMap(([target_key, lane], index) =>
    deleted[0] || mayLoseEvents(lane, after) ? { target_key, name: lane.name, stored_key: storedKeys[index] } : [],
  );
  if (losing.length === 0) return [];

  const { lanes } = await currentRouting(ctx);
  // A source that goes now is a former one for all that it has sent.
  const gone = goneKeys(before.sources, after.sources);
  const formerSources = new Map([...after.formerSources, ...gone.map((name) => [name, Infinity] as const)]);
  const changed = { ...after, formerSources, deleted: [...after.deleted, ...deleted] };
  /** Null where the route alone ends the deliveries, and the new target where that depends on each of them. */
  const fateOf = (group: BacklogGroup): EffectiveTarget | null | "stays" => {
    const delivery = { ...group, subject: { pair: group.pair_uid, account: accountOf(group) } };
    const [was, is] = [before, changed].map((configuration) => routeStored(configuration, delivery).target);
    // A lane whose target is left with no events sends nothing, not even what a former source had queued.
    const fires = is && lanesOf(after).get(is.target_key)?.uses.length;
    if (!is || !fires || lanes.get(is.target_key)?.state === "disabled") return null;
    return was && agreeOn(TESTING_FIELDS, was, is) ? "stays" : is;
  };

  const tallies = new Map<string, { lost: number; untried: number }>();
  const groups = await ctx.db.sql<BacklogGroup & { count: number }>(
    `select losing.target_key, losing.name, type, pair_uid, account_provider, account_email, max(seq) as event_seq, count(*)
     from ${WAITING} group by 1, 2, 3, 4, 5, 6 order by 1`,
    { losing: JSON.stringify(losing) },
  );
  for (const group of groups) {
    const [fate, tally] = [fateOf(group), tallies.get(group.name) ?? { lost: 0, untried: 0 }];
    if (fate !== "stays") tally[fate ? "untried" : "lost"] += group.count;
    tallies.set(group.name, tally);
  }

  const undecided = losing.filter(({ name }) => tallies.get(name)?.untried);
  for (const row of await readSample(ctx, undecided)) {
    const [target, tally] = [fateOf(row), tallies.get(row.name)];
    if (!target || target === "stays" || !tally) continue;
    tally.untried--;
    const holds = conditionHolds(target, row, configuredLabel(after, row.pair_uid));
    if (!holds || row.age_seconds > target.max_age_seconds) tally.lost++;
  }
  return [...tallies].flatMap(([name, { lost, untried }]) => {
    const fate = lost === 1 ? "a dead letter" : "dead letters";
    return [
      lost > 0 && `${countDeliveries(lost)} waiting for "${name}" will become ${fate}.`,
      untried > 0 && `${countDeliveries(untried)} waiting for "${name}" could not be tested, and may not be sent.`,
    ].filter((caution) => caution !== false);
  });
}

/** The alerts first, then the oldest. */
function readSample(ctx: Context, losing: object[]): Promise<(BacklogGroup & StoredEvent & { age_seconds: number })[]> {
  return withIsoTimes(ctx.db.sql)(
    `select losing.target_key, losing.name, event_seq, pair_uid, account_provider, account_email,
            event_id, type, occurred_at, correlation_id, source, events.scope, data, title, message, level, link,
            extract(epoch from now() - with_pauses(aged_from, lane_id))::float8 as age_seconds
     from ${WAITING} where octet_length(data) <= ${MOST_BYTES_TRIED}
     order by priority desc, event_seq limit ${MOST_TRIED}`,
    { losing: JSON.stringify(losing) },
  );
}

function agreeOn(fields: readonly (keyof EffectiveTarget)[], one: EffectiveTarget, other: EffectiveTarget): boolean {
  return fields.every((field) => isDeepStrictEqual(one[field], other[field]));
}

/** Whether the change could end any of the lane's deliveries. If not, its backlog need not be read. */
function mayLoseEvents({ name, uses }: ConfiguredLane, after: Configuration): boolean {
  return uses.some(({ scope, target }) => {
    const now = resolutionOf(after, scope).outcomes.get(name);
    return !now || now.dropped || !agreeOn([...ROUTING_FIELDS, ...TESTING_FIELDS], now.target, target);
  });
}
