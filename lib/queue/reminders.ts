// A reminder is one more delivery of the event in whose words the problem was last told.
import type { HotDatabase } from "@/lib/base/db/hot";
import { laneHint, notify } from "@/lib/base/db/notify";
import { type Sql, tryLock } from "@/lib/base/db/sql";
import { memoize } from "@/lib/base/memoize";
import { lanesOf } from "@/lib/config/lanes";
import { isForPerson } from "@/lib/config/person";
import type { Routing } from "@/lib/config/routing";
import { accountOf, type SubjectRow } from "@/lib/events/scope";
import { type Mute, type MuteTerms, muteMatches } from "@/lib/problems/mutes";

/** For urgent problems, where `remind_seconds` is not set. */
const USUAL_SECONDS = 1800;

/**
 * What people have been told is open, and nobody has acknowledged. The wait doubles with each reminder, up to a day.
 * With `:all`, also those whose reminder is not due.
 */
const STILL_OPEN = `
  select tellings.lane_id, topic, event_seq, tellings.level = 'urgent' as urgent, ms(told_at) as told_at,
         problem_id, source_id, watch_id, title, pair_uid, account_provider, account_email, due.is_due
  from json_to_recordset(:lanes::json) as lane (id int, seconds float8)
  join tellings on tellings.lane_id = lane.id and open
  join problems on problems.id = problem_id and closed_at is null and acknowledged_at is null,
  lateral (select coalesce(seconds, case when tellings.level = 'urgent' and problems.level = 'urgent'
                                         then ${USUAL_SECONDS} else 0 end) as first) wait,
  lateral (select first > 0 and last_at > now() - interval '7 days' and now() >= greatest(told_at, reminded_at)
                  + least(first * 2 ^ least(reminders, 40), greatest(first, 86400)) * interval '1 second' as is_due) due
  where (is_due or :all)
    and not exists (select from waiting_deliveries where event_seq = tellings.event_seq and lane_id + 0 = lane.id)`;

const QUEUE = `
  with due as (
    select *, row_number() over (partition by event_seq order by lane_id) as nth, count(*) over (partition by event_seq) as added
    from json_to_recordset(:due::json) as due (lane_id int, topic text, event_seq bigint, urgent boolean)),
  noted as (
    update tellings set reminders = reminders + 1, reminded_at = now()
    from due where (tellings.lane_id, tellings.topic) = (due.lane_id, due.topic)),
  given as (
    update events set deliveries = deliveries + added from due where seq = event_seq and nth = 1
    returning seq, deliveries - added as before, received_at)
  insert into waiting_deliveries (event_seq, slot, lane_id, created_at, schema_version, priority, urgent, reminder, queued_under)
  select seq, before + nth, lane_id, received_at, 1, urgent, urgent, true, (select config_version from installation)
  from due join given on seq = event_seq`;

const TAKE_ENDED_MUTES = "delete from mutes where until <= now() returning *, ms(until) as ended_at";

type StillOpen = SubjectRow & { lane_id: number; told_at: number; problem_id: number; title: string; is_due: boolean };

/** The active lanes of people's targets, each with its `remind_seconds`. */
const peopleOf = memoize(({ configuration, lanes }: Routing): object[] =>
  [...lanesOf(configuration)]
    .filter(([key, { uses }]) => lanes.get(key)?.state === "active" && uses.some(({ target }) => isForPerson(target)))
    .map(([key, { target }]) => ({ id: lanes.get(key)?.id, seconds: target.remind_seconds })),
);

/** Queues the reminders that are due, and one of what a mute that has just ended kept quiet. */
export async function queueReminders(db: HotDatabase, routing: Routing): Promise<void> {
  if (peopleOf(routing).length > 0) await db.transaction((sql) => queueDue(sql, routing));
}

async function queueDue(sql: Sql, routing: Routing): Promise<void> {
  if (!(await tryLock(sql, "tellings"))) return;
  const ended = await sql<MuteTerms & { ended_at: number }>(TAKE_ENDED_MUTES);
  const wasMuted = (row: StillOpen): boolean => {
    const what = { ...row, subject: { pair: row.pair_uid, account: accountOf(row) } };
    const { name } = routing.lanesById.get(row.lane_id) ?? {};
    return ended.some((mute) => row.told_at < mute.ended_at && muteMatches(mute, what, routing.configuration, name));
  };
  const lanes = JSON.stringify(peopleOf(routing));
  const open = await sql<StillOpen>(STILL_OPEN, { lanes, all: ended.length > 0 });
  const due = open.filter((row) => row.is_due || wasMuted(row));
  if (due.length === 0) return;
  await sql(QUEUE, { due: JSON.stringify(due) });
  await notify(sql, laneHint("priority", [...new Set(due.map(({ lane_id }) => lane_id))]));
}

export const ACTIVE_MUTES = `
  select id, round(ms(until)) as until, problem_id, source_id, scope, target, text
  from mutes where id > 0 and until > now() order by id`;

export const activeMutes = (sql: Sql): Promise<Mute[]> => sql(ACTIVE_MUTES);
