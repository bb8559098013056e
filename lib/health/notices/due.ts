import type { Sql } from "@/lib/base/db/sql";
import { takeTurn } from "@/lib/base/db/turn";
import type { Category } from "@/lib/events/delivery";
import { IS_DOWN } from "../lanes/rows";

/** Something to say about a lane, with the failure that explains it. */
export interface DueNotice {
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

/** As on the health page, but not for failing to deliver only Tierhook's own events: those cause no more of them. */
const WENT_DOWN = `
  with due as (
    select id as lane_id, failing_since as since, ${LAST_FAILURE}
    from lanes left join lane_notices on lane_id = id
    where ${IS_DOWN} and failed_producer_event
      and down_since is null and ${minuteHasPassed("down_noticed_at")}),
  noted as (
    insert into lane_notices (lane_id, down_since, down_noticed_at) select lane_id, since, now() from due
    on conflict (lane_id) do update set down_since = excluded.down_since, down_noticed_at = now())
  select 'tierhook.target.down' as type, * from due`;

/** Only a delivery proves it: an edit closes the breaker too. */
const RECOVERED = `
  with due as (
    select lane_id, down_since as since, last_delivered_at as until, ${LAST_FAILURE}
    from lanes join lane_notices on lane_id = id
    where last_delivered_at > down_since and not ${IS_DOWN}
      and ${minuteHasPassed("recovery_noticed_at")}),
  noted as (
    update lane_notices set down_since = null, recovery_noticed_at = now()
    where lane_id in (select lane_id from due))
  select 'tierhook.target.recovered' as type, * from due`;

/**
 * Dead letters that a person caused are no news to them. Counting ends a second ago, so that it misses
 * none that is about to commit; a lane with no notice yet counts from a minute before that.
 */
const DEAD_LETTERED = `
  with causes as (
    select lane_id, category, coalesce(dead_letters_noticed_at, now() - interval '61 seconds') as after
    from lane_tallies left join lane_notices using (lane_id)
    where state = 'dead_letter' and category not in ('stopped', 'target_removed', 'target_disabled')
      and ${minuteHasPassed("dead_letters_noticed_at + interval '1 second'")}
    group by 1, 2, 3 having sum(count) > 0),
  fresh as (
    select causes.lane_id, causes.category, dead.* from causes, lateral (
      select finished_at, error_code, last_status from finished_deliveries
      where state = 'dead_letter' and lane_id = causes.lane_id and category = causes.category
        and finished_at > after and finished_at <= now() - interval '1 second'
        and not (priority and (select type from events where seq = event_seq) like 'tierhook.%')
      order by finished_at) dead),
  due as (
    select distinct on (lane_id) lane_id, category, error_code, last_status as status,
           min(finished_at) over lane as since, count(*) over lane
    from fresh window lane as (partition by lane_id) order by lane_id, finished_at desc),
  noted as (
    insert into lane_notices (lane_id, dead_letters_noticed_at) select lane_id, now() - interval '1 second' from due
    on conflict (lane_id) do update set dead_letters_noticed_at = excluded.dead_letters_noticed_at)
  select 'tierhook.delivery.dead_lettered' as type, * from due`;

/** Finds what is due to be said, at most once a minute per lane and type, and notes it as said. Needs a transaction. */
export async function takeDueNotices(sql: Sql): Promise<DueNotice[]> {
  const due: DueNotice[] = [];
  if (!(await takeTurn(sql, "lane_notices"))) return due;
  for (const statement of [RECOVERED, WENT_DOWN, DEAD_LETTERED]) due.push(...(await sql<DueNotice>(statement)));
  return due;
}
