import { z } from "zod";
import { type Sql, withIsoTimes } from "@/lib/base/db/sql";
import { type Actor, allows } from "@/lib/base/roles";
import { type Configuration, configuredLabel } from "@/lib/config/configuration";
import type { StoredEvent } from "@/lib/events/event";
import { EVENT_LEVELS } from "@/lib/events/wording";
import { messageFor } from "@/lib/payload/messages/message";

export const headlineSchema = z
  .object({
    title: z.string().describe("The title of its message. For an event of over 32 KiB it is made without `data`."),
    level: z.enum(EVENT_LEVELS).nullable().describe("Null where it would take reading such an event."),
  })
  .meta({ id: "Headline", description: "What happened, for a row of a list. Null for viewers." });
export type Headline = z.output<typeof headlineSchema>;

/** A list reads no more than this of an event, so it is as quick with large events as with small ones. */
const MOST_BYTES = 32 * 1024;

/** The one type whose level depends on its data: only that says whether a sync went well. */
export const LEVEL_IS_IN_DATA = "sync.completed";

const READ = `
  select seq, event_id, type, occurred_at, pair_uid, title, level, octet_length(data) > ${MOST_BYTES} as large, '{}' as source,
         case when octet_length(scope) <= ${MOST_BYTES} then scope else '{}' end as scope,
         case when octet_length(data) <= ${MOST_BYTES} then data else '{}' end as data
  from events where seq = any(:seqs::bigint[])`;
type HeadlineRow = StoredEvent & { seq: number; pair_uid: string | null; large: boolean };

/** By `seq`. Empty for a viewer: a title tells of the payload. */
export async function readHeadlines(
  sql: Sql,
  configuration: Configuration,
  { role }: Pick<Actor, "role">,
  seqs: number[],
): Promise<Map<number, Headline>> {
  if (!allows(role, "operator") || seqs.length === 0) return new Map();
  const events = await withIsoTimes(sql)<HeadlineRow>(READ, { seqs });
  return new Map(
    events.map((event) => {
      const { title, level } = messageFor({ ...event, pairLabel: configuredLabel(configuration, event.pair_uid) });
      const isUnknown = event.large && event.type === LEVEL_IS_IN_DATA && level === "good";
      return [event.seq, { title, level: isUnknown ? null : level }];
    }),
  );
}

/** The title that events of this type have at the least, such as "Sync failed". */
export function plainTitleOf(type: string): string {
  const bare = { event_id: "", correlation_id: null, source: "{}", scope: "{}", data: "{}" };
  return messageFor({ ...bare, type, occurred_at: new Date(0).toISOString() }).title;
}
