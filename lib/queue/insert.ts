import { hash } from "node:crypto";
import { CHANNEL, laneHint } from "@/lib/base/db/notify";
import type { Sql } from "@/lib/base/db/sql";
import { memoize } from "@/lib/base/memoize";
import { CATALOGUE } from "@/lib/events/catalogue/catalogue";
import { levelOf } from "@/lib/events/level";
import type { Problem } from "@/lib/problems/change";
import { column } from "./column";
import type { EventPlan, PlannedEvent } from "./plan";
import { asRows, CHANGING } from "./problems";

const TYPES = CATALOGUE.filter(({ type }) => levelOf({ type }) === "urgent").map(({ type }) => `'${type}'`);

/** SQL over `events`: whether `levelOf` gives `urgent`. */
export const IS_URGENT = `(level is not distinct from 'urgent' or type in (${TYPES}))`;

const INSERT = `
  with current as (select config_version = :version::int as holds from installation),
  known as materialized (
    select given.event_id, given.type as given_type, found.type
    from unnest(cells(:ids), cells(:types)) as given (event_id, type),
         lateral (select type from events where event_id = given.event_id limit 1) as found),
  -- Further reports come with their problems as changed. Those rows must still be as they were, and every event new.
  reported as (select * from jsonb_populate_recordset(null::problems, :problems::jsonb)),
  unchanged as (
    select id from problems
    where id = any(array(select id from reported)) and xmin::text = :versions::jsonb ->> id::text for update),
  verdict as materialized (
    select (select holds from current) and (select count(*) from unchanged) = (select count(*) from reported)
           and not exists (select from known where type <> given_type or exists (select from reported)) as stores),
  stored as (
    insert into events (event_id, type, occurred_at, routing_id, source, scope, data, deliveries,
                        correlation_id, pair_uid, account_provider, account_email, title, message, level, link)
    select * from unnest(
      cells(:ids), cells(:types), cells(:times)::timestamptz[], cells(:plan_ids), cells(:sources), cells(:scopes),
      cells(:data), cells(:counts)::int[], :correlation_ids::text[], :pairs::text[], :providers::text[], :emails::text[],
      :titles::text[], :messages::text[], cells(:levels), :urls::text[])
    where (select stores from verdict)
    on conflict (event_id) do nothing
    returning seq, event_id, routing_id, ${IS_URGENT} as urgent),
  planned as (
    select stored.seq, stored.urgent, delivery.*
    from stored, rows from (
      jsonb_to_recordset(:deliveries::jsonb -> stored.routing_id)
        as (lane_id int, schema_version smallint, priority boolean, stopped boolean)
    ) with ordinality as delivery (lane_id, schema_version, priority, stopped, slot)),
  queued as (
    insert into waiting_deliveries (event_seq, slot, lane_id, schema_version, priority, urgent, queued_under)
    select seq, slot, lane_id, schema_version, priority, urgent, :version from planned where not stopped),
  stopped as (
    insert into finished_deliveries (event_seq, slot, lane_id, schema_version, priority, created_at, state, category)
    select seq, slot, lane_id, schema_version, priority, now(), 'dead_letter', 'stopped' from planned where stopped),
  updated as (
    update problems set (${CHANGING}) = (select ${CHANGING} from reported where reported.id = problems.id)
    where id = any(array(select id from reported)) and (select stores from verdict)
    returning key, xmin::text as version),
  linked as (
    insert into problem_events (event_seq, problem_id, role)
    select seq, (link ->> 0)::bigint, link ->> 1
    from stored, lateral (select :links::jsonb -> event_id as link) given where link is not null),
  explained as (
    insert into routings select key, value from jsonb_each(:explanations::jsonb) on conflict do nothing)
  select holds, (select json_agg(json_build_array(event_id, seq)) from stored) as stored,
         (select json_agg(array[event_id, type]) from known) as known,
         (select json_object_agg(key, version) from updated) as versions,
         (select count(pg_notify('${CHANNEL}', hint)) from unnest(:hints::text[]) hint) as hints
  from current`;

interface Inserted {
  /** By id, the `seq` of each new event. */
  seqs: Map<string, number>;
  /** The ids that were stored before, each with its event's type. */
  known: [string, string][];
  /** By key, the new version of each problem. Null if none was changed. */
  versions: Record<string, string> | null;
}

/** What further reports change of problems that are open. */
export interface FurtherReports {
  problems: Problem[];
  links: { event_id: string; problem: Problem; role: string }[];
}

/**
 * Stores events with their deliveries, in one statement. It stores none if an id belongs to another type of event.
 * Gives null, and stores none, when the routing is no longer at `version`.
 */
export async function insertEvents(
  sql: Sql,
  version: number,
  planned: PlannedEvent[],
  reports?: FurtherReports,
): Promise<Inserted | null> {
  const plans = [...new Set(planned.map(({ plan }) => plan))];
  /** For text that may hold any character. Most events have little of it, and `unnest` fills a missing column with nulls. */
  const freeText = (textOf: (item: PlannedEvent) => string | null | undefined): unknown[] | null => {
    const texts = planned.map(textOf);
    return texts.some((text) => typeof text === "string") ? texts : null;
  };
  const unstored = plans.filter(({ stored }) => !stored);
  type Row = Pick<Inserted, "versions"> & {
    holds: boolean;
    stored: [string, number][] | null;
    known: Inserted["known"] | null;
  };
  const [row] = await sql<Row>(INSERT, {
    version,
    ids: column(planned, ({ event }) => event.event_id),
    types: column(planned, ({ event }) => event.type),
    times: column(planned, ({ event }) => event.occurred_at),
    plan_ids: column(planned, ({ plan }) => plan.id),
    sources: column(planned, ({ event }) => event.source),
    scopes: column(planned, ({ event }) => event.scope),
    data: column(planned, ({ event }) => event.data),
    counts: column(planned, ({ plan }) => plan.deliveries.length),
    correlation_ids: freeText(({ event }) => event.correlation_id),
    pairs: freeText(({ event }) => event.subject.pair),
    providers: freeText(({ plan }) => plan.account?.provider),
    emails: freeText(({ plan }) => plan.account?.email.toLowerCase()),
    titles: freeText(({ event }) => event.title),
    messages: freeText(({ event }) => event.message),
    levels: column(planned, ({ event }) => event.level),
    urls: freeText(({ event }) => event.link),
    deliveries: `{${plans.map(deliveriesMember)}}`,
    explanations: JSON.stringify(Object.fromEntries(unstored.map(({ id, explanation }) => [id, explanation]))),
    problems: reports && asRows(reports.problems),
    versions: reports && JSON.stringify(Object.fromEntries(reports.problems.map(({ id, version }) => [id, version]))),
    // Written as text: an object with ever new keys is slow to make.
    links:
      reports &&
      `{${reports.links.map(({ event_id, problem, role }) => `${JSON.stringify(event_id)}:[${problem.id},"${role}"]`)}}`,
    hints: [...hintsFor("lanes", plans), ...hintsFor("priority", plans)],
  });
  return row?.holds ? { seqs: new Map(row.stored), known: row.known ?? [], versions: row.versions } : null;
}

/** A plan's deliveries as a member of a JSON object, under its id. */
const deliveriesMember = memoize(({ id, deliveries, priority, stopped }: EventPlan): string => {
  return `"${id}":${JSON.stringify(deliveries.map((delivery) => ({ ...delivery, priority, stopped })))}`;
});

function hintsFor(kind: "lanes" | "priority", plans: EventPlan[]): string[] {
  const laneIds = plans
    .filter(({ priority, stopped }) => !stopped && priority === (kind === "priority"))
    .flatMap(({ deliveries }) => deliveries.map(({ lane_id }) => lane_id));
  return laneIds.length > 0 ? [laneHint(kind, laneIds)] : [];
}

/**
 * Gives each event the id that it is stored under, and leaves out repeats. An id that belongs to an event of
 * another type gives way to one that is derived from both. `storedTypes` is what is known of the database, by id.
 */
export function assignIds(planned: PlannedEvent[], storedTypes: ReadonlyMap<string, string>): PlannedEvent[] {
  const types = new Map<string, string>();
  return planned.filter(({ event }) => {
    event.given_id ??= event.event_id;
    let id = event.given_id;
    while ((storedTypes.get(id) ?? types.get(id) ?? event.type) !== event.type) id = derivedId(id, event.type);
    event.event_id = id;
    return !types.has(id) && types.set(id, event.type);
  });
}

/** At most 128 characters, as any id. It begins with the given one, so a search for that finds it. */
function derivedId(id: string, type: string): string {
  return `${id.slice(0, 111)}.${hash("sha256", `${id} ${type}`).slice(0, 16)}`;
}
