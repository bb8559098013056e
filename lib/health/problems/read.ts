import type { Context } from "@/lib/base/context";
import { withIsoTimes } from "@/lib/base/db/sql";
import { invalid, notFound } from "@/lib/base/errors";
import { type Page, type PageQuery, rowId, toPage } from "@/lib/base/paging";
import { type Actor, allows } from "@/lib/base/roles";
import { type Configuration, labelOf, perConfiguration } from "@/lib/config/configuration";
import { type ConfiguredLane, lanesOf } from "@/lib/config/lanes";
import { isForPerson } from "@/lib/config/person";
import type { Routing } from "@/lib/config/routing";
import { accountOf, accountScope, pairScope, type SubjectRow } from "@/lib/events/scope";
import { readHeadlines } from "@/lib/history/events/headlines";
import { viewBy } from "@/lib/history/view";
import { type Mutable, type Mute, mutedUntil } from "@/lib/problems/mutes";
import { activeMutes } from "@/lib/queue/reminders";
import { currentConfiguration, currentRouting } from "@/lib/routing/current";
import { type ProblemEvent, type ProblemQuery, type ProblemView, type ProblemWait, problemViewSchema } from "./schemas";

/** The columns of `problems` that a mute looks at. */
export interface MutableRow extends SubjectRow {
  id: number;
  source_id: string | null;
  watch_id: string | null;
  title: string;
}
export const MUTABLE_COLUMNS = "id, source_id, watch_id, title, pair_uid, account_provider, account_email";

export function asMutable(row: MutableRow): Mutable {
  return { ...row, problem_id: row.id, subject: { pair: row.pair_uid, account: accountOf(row) } };
}

type Derived = "id" | "state" | "source" | "scope" | "about" | "target_id" | "muted_until" | "title" | "waiting";
type StoredWait = Omit<ProblemWait, "target"> & { key: string };
type Row = Omit<ProblemView, Derived> & MutableRow & { lane_id: number | null; waiting: StoredWait[] };

/** A problem can have a million reports. Whoever waits to tell of it has a delivery of one of the latest. */
const LATEST_EVENTS = 20;

const BY_ID = `
  select ${MUTABLE_COLUMNS}, lane_id, level, event, sender, own, one_off, message, link, opened_at, last_at, closed_at,
         closed_by, count, acknowledged_at,
         array(select (select name from lanes where id = hearer.lane_id) from problem_hearers hearer
               where problem_id = problem.id) as told,
         (select coalesce(json_agg(json_build_object(
            'key', target_key,
            'reason', case when lane.state = 'paused' then 'paused'
                           when waiting.state = 'retrying' or breaker_opened_at is not null then 'failing'
                           when held is not null and due_at > now() then held else 'queued' end,
            'until', case when held is not null and due_at > now() then due_at end)), '[]')
          from (select event_seq from problem_events where problem_id = any(array[problem.id])
                order by problem_id desc, event_seq desc limit ${LATEST_EVENTS}) latest,
               lateral (select * from waiting_deliveries where event_seq = latest.event_seq offset 0) waiting
          join lanes lane on lane.id = waiting.lane_id) as waiting
  from problems problem where id = any(:ids::bigint[])`;

export const sourceNames = perConfiguration(
  ({ sources }) => new Map([...sources.values()].map(({ id, name }) => [id, name])),
);

/** The problems with these ids, in that order. */
export async function readProblems(ctx: Context, actor: Actor, ids: number[]): Promise<ProblemView[]> {
  if (ids.length === 0) return [];
  const [routing, mutes, rows] = await Promise.all([
    currentRouting(ctx),
    activeMutes(ctx.db.sql),
    ctx.db.byIndex((sql) => withIsoTimes(sql)<Row>(BY_ID, { ids })),
  ]);
  const byId = new Map(rows.map((row) => [row.id, row]));
  return ids.flatMap((id) => byId.get(id) ?? []).map((row) => toView(row, routing, mutes, actor));
}

function toView(row: Row, { configuration, lanesById }: Routing, mutes: Mute[], { role }: Actor): ProblemView {
  const { id, source_id, watch_id, lane_id, pair_uid } = row;
  const account = accountOf(row);
  const scope = (pair_uid && pairScope(pair_uid)) || (account ? accountScope(account) : "global");
  const source = sourceNames(configuration).get(source_id ?? "") ?? null;
  const until = !row.closed_at && mutedUntil(mutes, asMutable(row), configuration);
  return viewBy(problemViewSchema, {
    ...row,
    id: String(id),
    state: row.closed_at ? "closed" : "open",
    ...(!allows(role, "operator") && { title: null, message: null, link: null }),
    sender: source ?? row.sender,
    source,
    scope,
    about:
      lanesById.get(lane_id ?? 0)?.name ??
      configuration.watches.get(watch_id ?? "")?.settings.name ??
      source ??
      (scope === "global" ? null : labelOf(configuration, scope)),
    target_id: lane_id === null ? null : String(lane_id),
    muted_until: until ? new Date(until).toISOString() : null,
    told: [...new Set(row.told)].sort(),
    waiting: waitsOfPeople(row.waiting, configuration),
  });
}

/** The waits come newest first, and a target's oldest says best why its person has not heard. */
function waitsOfPeople(waits: StoredWait[], configuration: Configuration): ProblemWait[] {
  return [...new Map(waits.map((wait) => [wait.key, wait])).values()].flatMap(({ key, reason, until }) => {
    const lane = lanesOf(configuration).get(key);
    return lane && reachesPeople(lane)
      ? { target: lane.name, reason, until: until && new Date(until).toISOString() }
      : [];
  });
}

export function reachesPeople(lane: ConfiguredLane): boolean {
  return [lane, ...lane.uses].some(({ target }) => isForPerson(target));
}

export async function getProblem(ctx: Context, actor: Actor, id: string): Promise<ProblemView> {
  const [problem] = await readProblems(ctx, actor, [rowId(id)]);
  if (!problem) throw notFound(`problem ${id}`);
  return problem;
}

/** A cursor is a row's level, the time that the list is ordered by in microseconds, and its id. */
const CURSOR = /^(problem|urgent)_(\d{1,16})_(\d{1,15})$/;
const CURSOR_TIME = "timestamptz 'epoch' + :time::bigint * interval '1 microsecond'";
const cursorBy = (time: string): string =>
  `concat_ws('_', level, (extract(epoch from ${time}) * 1000000)::bigint, id) as cursor`;

const LISTS = {
  open: `select id, ${cursorBy("opened_at")} from problems
         where closed_at is null and (:sender::text is null or sender = :sender)
           and (:level::text is null or (level, opened_at, id) < (:level, ${CURSOR_TIME}, :id::bigint))
         order by level desc, opened_at desc, id desc limit :limit::int + 1`,
  closed: `select id, ${cursorBy("closed_at")} from problems
           where closed_at is not null and (:sender::text is null or sender = :sender)
             and (:level::text is null or (closed_at, id) < (${CURSOR_TIME}, :id::bigint))
           order by closed_at desc, id desc limit :limit::int + 1`,
};

/** The open ones worst and newest first, or the closed ones by their end. */
export async function listProblems(ctx: Context, actor: Actor, query: ProblemQuery): Promise<Page<ProblemView>> {
  const { state, sender, limit, cursor } = query;
  const [isCursor, level, time, id] = CURSOR.exec(cursor ?? "") ?? [];
  if (cursor && !isCursor) throw invalid([{ path: "cursor", message: "Not a cursor of this list." }]);
  const stored = sender && ((await currentConfiguration(ctx)).sources.get(sender)?.id ?? sender);
  const values = { limit, level, time, id, sender: stored };
  const rows = await ctx.db.sql<{ id: number; cursor: string }>(LISTS[state], values);
  const { items, next_cursor } = toPage(rows, limit, (row) => row.cursor);
  return { items: await readProblems(ctx, actor, idsOf(items)), next_cursor };
}

export function idsOf(rows: { id: number }[]): number[] {
  return rows.map(({ id }) => id);
}

const LIST_EVENTS = `
  select seq, event_id, type as event, received_at, role = 'stale' as stale
  from problem_events join events on seq = event_seq
  where problem_id = any(array[:id::bigint]) and (:cursor::bigint is null or event_seq < :cursor)
  order by problem_id desc, event_seq desc limit :limit::int + 1`;
type EventRow = Omit<ProblemEvent, "headline"> & { seq: number };

/** Those that are still kept, newest first. */
export async function listProblemEvents(
  ctx: Context,
  actor: Actor,
  id: string,
  { limit, cursor }: PageQuery,
): Promise<Page<ProblemEvent>> {
  await getProblem(ctx, actor, id);
  const rows = await ctx.db.byIndex((sql) => withIsoTimes(sql)<EventRow>(LIST_EVENTS, { id, cursor, limit }));
  const { items, next_cursor } = toPage(rows, limit, ({ seq }) => String(seq));
  const seqs = items.map(({ seq }) => seq);
  const headlines = await readHeadlines(ctx.db.sql, await currentConfiguration(ctx), actor, seqs);
  return { items: items.map(({ seq, ...event }) => ({ ...event, headline: headlines.get(seq) ?? null })), next_cursor };
}
