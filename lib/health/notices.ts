// Turns what has happened to the lanes, the backups and the disk into Tierhook's own events, and so into problems.
import type { Context } from "@/lib/base/context";
import { type Sql, tryLock } from "@/lib/base/db/sql";
import { originOf } from "@/lib/base/url";
import { lanesOf } from "@/lib/config/lanes";
import type { Routing } from "@/lib/config/routing";
import type { Category } from "@/lib/events/delivery";
import { type IncomingEvent, ownEvent } from "@/lib/events/event";
import { storeTakenEvents } from "@/lib/queue/enqueue";
import { readTallies, type Tally, totalOf } from "@/lib/queue/tallies";
import { explainFailure } from "@/lib/transport/explain-failure";
import { IS_DOWN } from "./lanes/rows";

/** Something to say about a lane, with the failure that explains it. */
interface DueNotice {
  lane_id: number;
  type: string;
  since: Date;
  /** For a recovery, when it came. */
  until: Date | null;
  category: Category | null;
  error_code: string | null;
  status: number | null;
  /** New dead letters. */
  count: number | null;
}

const minuteHasPassed = (column: string): string => `coalesce(${column} <= now() - interval '1 minute', true)`;

const LAST_FAILURE =
  "last_failure_category as category, last_failure_code as error_code, last_failure_status as status";

/** The latest problem of each lane that was ever down. */
const LAST_OUTAGE = `(
  select distinct on (lane_id) lane_id, last_at, closed_at, closed_by from problems
  where lane_id is not null and event = 'tierhook.target.down' order by lane_id, generation desc)`;

/** As on the health page, but not for failing to deliver only Tierhook's own events: those cause no more of them. */
const WENT_DOWN = `
  select 'tierhook.target.down' as type, id as lane_id, failing_since as since, ${LAST_FAILURE}
  from lanes left join ${LAST_OUTAGE} outage on lane_id = id
  where ${IS_DOWN} and failed_producer_event
    and (lane_id is null or closed_at is not null) and ${minuteHasPassed("last_at")}`;

/** Only a delivery proves it: an edit closes the breaker too. */
const RECOVERED = `
  select 'tierhook.target.recovered' as type, lane_id, last_at as since, last_delivered_at as until, ${LAST_FAILURE}
  from lanes join ${LAST_OUTAGE} outage on lane_id = id
  where closed_by is distinct from 'event' and last_delivered_at > last_failure_at and not ${IS_DOWN}`;

/** Dead letters that a person caused are no news to them. */
const IS_NEWS = "state = 'dead_letter' and category not in ('stopped', 'target_removed', 'target_disabled')";

/** A person has dealt with these, so no event says that they are over: the dead letters are gone, or nothing fails or waits. */
const CLOSE_DEALT_WITH = `
  update problems set closed_at = now(), closed_by = 'removal'
  where lane_id is not null and closed_at is null and case event
    when 'tierhook.delivery.dead_lettered' then
      (select coalesce(sum(count), 0) from lane_tallies where lane_id = problems.lane_id and ${IS_NEWS}) = 0
    else not exists (select from lanes where id = problems.lane_id and (${IS_DOWN} or last_delivered_at > last_failure_at))
      and not exists (select from waiting_deliveries where lane_id = problems.lane_id) end`;

/** A lane with no notice yet counts from a minute ago. */
const DEAD_LETTERED = `
  with causes as (
    select lane_id, category, coalesce(dead_letters_noticed_at, now() - interval '1 minute') as after
    from lane_tallies left join lane_notices using (lane_id)
    where ${IS_NEWS} and ${minuteHasPassed("dead_letters_noticed_at")}
    group by 1, 2, 3 having sum(count) > 0),
  fresh as (
    select causes.lane_id, causes.category, dead.* from causes, lateral (
      select finished_at, error_code, last_status from finished_deliveries
      where state = 'dead_letter' and lane_id = causes.lane_id and category = causes.category
        and finished_at > after
        and not (priority and (select type from events where seq = event_seq) like 'tierhook.%')
      order by finished_at) dead),
  due as (
    select distinct on (lane_id) lane_id, category, error_code, last_status as status,
           min(finished_at) over lane as since, count(*) over lane
    from fresh window lane as (partition by lane_id) order by lane_id, finished_at desc),
  noted as (
    insert into lane_notices (lane_id, dead_letters_noticed_at) select lane_id, now() from due
    on conflict (lane_id) do update set dead_letters_noticed_at = excluded.dead_letters_noticed_at)
  select 'tierhook.delivery.dead_lettered' as type, * from due`;

/** What has changed with the backups and the disk. That the disk has become full does not wait for its minute. */
const TROUBLES_CHANGED = `
  update troubles set noticed_state = state, noticed_at = now()
  where state <> noticed_state and (
    noticed_state = 'low' and state = 'full' or (noticed_at between now() - interval '1 minute' and now()) is not true)
  returning subject, state, cause, next_step, since`;
type TroubleRow = Record<"subject" | "state" | "cause" | "next_step", string> & { since: Date };

/** Says what is due to be said, at most once a minute for each subject and type. */
export async function announce(ctx: Context, routing: Routing): Promise<void> {
  await storeTakenEvents(ctx, async (sql) => [
    ...(await takeLaneEvents(sql, routing)),
    ...(await sql<TroubleRow>(TROUBLES_CHANGED)).map(({ subject, state, since, cause, next_step }) => {
      const data = { ...(state !== "recovered" && { cause, next_step }), since: since.toISOString() };
      return ownEvent(`tierhook.${subject}.${state}`, subject, data, new Date());
    }),
  ]);
}

async function takeLaneEvents(sql: Sql, routing: Routing): Promise<IncomingEvent[]> {
  if (!(await tryLock(sql, "lane_notices"))) return [];
  await sql(CLOSE_DEALT_WITH);
  const due: DueNotice[] = [];
  for (const statement of [RECOVERED, WENT_DOWN, DEAD_LETTERED]) due.push(...(await sql<DueNotice>(statement)));
  const laneIds = due.map(({ lane_id }) => lane_id);
  const tallies = due.length > 0 ? await readTallies(sql, laneIds) : [];
  return due.map((notice) => toEvent(routing, notice, tallies));
}

function toEvent(routing: Routing, notice: DueNotice, tallies: Tally[]): IncomingEvent {
  const { lane_id, type, since, until, category, error_code, status, count } = notice;
  const { name = "", target_key = "" } = routing.lanesById.get(lane_id) ?? {};
  const url = lanesOf(routing.configuration).get(target_key)?.url;
  const inStates = (...states: string[]): number =>
    totalOf(tallies.filter((tally) => tally.lane_id === lane_id && states.includes(tally.state)));
  const data = {
    target: name,
    target_key,
    origin: url && originOf(url),
    ...(category && { category, ...explainFailure({ category, error_code, status }) }),
    since: since.toISOString(),
    waiting: inStates("pending", "retrying"),
    dead_letters: inStates("dead_letter"),
    down_seconds: until ? Math.round((until.getTime() - since.getTime()) / 1000) : undefined,
    count: count ?? undefined,
  };
  // The id outlasts a rename, and a target's recovery does not end its dead letters.
  return ownEvent(type, target_key, data, new Date(), `${type.split(".")[1]}:${lane_id}`);
}
