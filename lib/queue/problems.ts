// The statements that change problems with their events, and those that close them without one.
import type { Sql } from "@/lib/base/db/sql";
import { type Configuration, configuredLabel } from "@/lib/config/configuration";
import { Ledger, type Problem } from "@/lib/problems/change";
import type { News } from "@/lib/problems/news";
import type { PlannedEvent } from "./plan";

const MOST_OPEN = 1000;
const TIMES = ["opened_at", "last_at", "news_at", "acknowledged_at", "closed_at"];

/** SQL for the row `problem` as a `Problem`. */
const PROBLEM_JSON = `to_jsonb(problem) || jsonb_build_object(
  ${TIMES.map((column) => `'${column}', round(ms(problem.${column}))`)})`;

/** A lane whose person may believe a problem to be open belongs to its audience, also if it got the report by a back-fill or a move. */
const LOCK = `
  with latest as (
    select problem.* from unnest(:keys::text[]) as wanted (key), lateral (
      select * from problems where key = wanted.key order by generation desc limit 1 for update) problem),
  awaiting_sequel as (
    select * from problems
    where sender = any(:senders::text[]) and closed_at is null and one_off and audience <> '{}' for update)
  select ms(clock_timestamp()) as now, jsonb_agg(${PROBLEM_JSON} || jsonb_build_object('audience', array(
           select unnest(audience) union select lane_id from tellings where problem_id = id and (open or unsure) and not one_off
         ))) as problems
  from (select * from latest union all select * from awaiting_sequel) problem`;

/** Reads and locks the problems that this news may change. Needs a transaction. */
export async function lockProblems(sql: Sql, all: News[]): Promise<{ stored: Problem[]; now: number }> {
  const keys = new Set(all.flatMap(({ report, ends }) => (report ? [report.key] : ends.map(({ key }) => key))));
  const senders = new Set(all.filter(({ good }) => good).map(({ sender }) => sender));
  const [row] = await sql<{ now: number; problems: Problem[] | null }>(LOCK, {
    keys: [...keys].sort(),
    senders: [...senders],
  });
  return { stored: row?.problems ?? [], now: Math.ceil(row?.now ?? 0) };
}

/** What these events make of the stored problems. */
export function ledgerOf(configuration: Configuration, stored: Problem[], now: number, fresh: PlannedEvent[]): Ledger {
  const ledger = new Ledger(stored, now);
  for (const [index, { event, news, plan, seq = index }] of fresh.entries()) {
    const pairLabel = configuredLabel(configuration, event.subject.pair);
    if (news) ledger.note({ seq, event, news, account: plan.account, people: plan.people, pairLabel });
  }
  return ledger;
}

export const CHANGING = `source_id, watch_id, lane_id, pair_uid, account_provider, account_email, own, level, event, title,
  message, link, last_at, news_at, count, reopened, acknowledged_at, closed_at, closed_by, turn_seq, audience, for_people`;

/** A new row violates the unique key if another transaction has just opened the same problem. */
const SAVE = `
  with given as (select * from jsonb_populate_recordset(null::problems, :problems::jsonb)),
  updated as (
    update problems set (${CHANGING}) = (select ${CHANGING} from given where given.id = problems.id)
    where id = any(array(select id from given))
    returning id, key, xmin::text as version),
  inserted as (
    insert into problems (key, generation, sender, one_off, opened_at, ${CHANGING})
    select key, generation, sender, one_off, opened_at, ${CHANGING} from given where id is null
    returning id, key, xmin::text as version),
  unmuted as (
    update mutes set until = now() where id > 0 and until > now() and problem_id = any(:escalated::bigint[])),
  linked as (
    insert into problem_events (event_seq, problem_id, role)
    select event_seq, coalesce(id, ((select jsonb_object_agg(key, id) from inserted) ->> key)::bigint), role
    from unnest(:events::bigint[], :ids::bigint[], :keys::text[], :roles::text[]) as link (event_seq, id, key, role)
    on conflict do nothing)
  select * from updated union all select * from inserted`;

const LAPSE_EXCESS = `
  update problems set closed_at = now(), closed_by = 'lapse'
  where id = any(array(
    select excess.id from unnest(:senders::text[]) as grown (sender), lateral (
      select id from problems where sender = grown.sender and closed_at is null and not own
      order by level = 'urgent' desc, acknowledged_at is null desc, last_at desc, id desc offset ${MOST_OPEN}) excess))`;

/** For `jsonb_populate_recordset`. */
export function asRows(problems: Problem[]): string {
  return JSON.stringify(problems, (name, value) =>
    TIMES.includes(name) && value !== null ? new Date(value).toISOString() : value,
  );
}

/** Gives the rows as they are now, each with its `version`. */
export async function saveProblems(sql: Sql, ledger: Ledger): Promise<Problem[]> {
  const { links, escalated, grown } = ledger;
  const problems = ledger.changed();
  if (problems.length === 0) return [];
  const saved = await sql<Pick<Problem, "id" | "key" | "version">>(SAVE, {
    problems: asRows(problems),
    escalated,
    events: links.map(({ event_seq }) => event_seq),
    ids: links.map(({ problem }) => problem.id),
    keys: links.map(({ problem }) => (problem.id ? null : problem.key)),
    roles: links.map(({ role }) => role),
  });
  if (grown.size > 0) await sql(LAPSE_EXCESS, { senders: [...grown] });
  // Of two rows with one key, the later generation comes last in both lists.
  const byKey = new Map(problems.map((problem) => [problem.key, problem]));
  return saved.map((row) => ({ ...(byKey.get(row.key) as Problem), ...row }));
}

const LAPSE_OLD = `
  update problems set closed_at = now(), closed_by = 'lapse'
  where id in (
    select id from problems
    where closed_at is null and not own and last_at < now() - interval '7 days'
      and (level <> 'urgent' or acknowledged_at is not null)
    for update skip locked)`;

export async function lapseProblems(sql: Sql): Promise<void> {
  await sql(LAPSE_OLD);
}

const CLOSE_REMOVED = `
  update problems set closed_at = now(), closed_by = 'removal'
  where closed_at is null and (
    source_id = any(:sources::text[]) or watch_id = any(:watches::text[]) or lane_id = any(:lanes::int[])
    or pair_uid = any(:pairs::text[])
    or pair_uid is null and 'account:' || account_provider || ':' || account_email = any(:accounts::text[]))`;

/** Closes the problems of what a change of the configuration has removed. A watch that is switched off counts too. */
export async function closeRemoved(
  sql: Sql,
  before: Configuration,
  after: Configuration,
  lanes: number[],
): Promise<void> {
  const sourceIds = new Set([...after.sources.values()].map(({ id }) => id));
  const isOn = (id: string, { watches }: Configuration): boolean =>
    watches.has(id) && watches.get(id)?.settings.enabled !== false;
  const removed = {
    lanes,
    sources: [...before.sources.values()].map(({ id }) => id).filter((id) => !sourceIds.has(id)),
    watches: [...before.watches.keys()].filter((id) => isOn(id, before) && !isOn(id, after)),
    pairs: [...before.pairs.keys()].filter((uid) => !after.pairs.has(uid)),
    accounts: [...before.accounts.keys()].filter((scope) => !after.accounts.has(scope)),
  };
  if (Object.values(removed).some((some) => some.length > 0)) await sql(CLOSE_REMOVED, removed);
}
