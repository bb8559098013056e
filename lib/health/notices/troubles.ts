import type { Sql } from "@/lib/base/db/sql";
import type { IncomingEvent } from "@/lib/events/event";
import { ownEvent } from "@/lib/events/own-event";

/** What has changed with the backups and the disk, at most once a minute each unless the disk has become full. */
export async function takeTroubleEvents(sql: Sql): Promise<IncomingEvent[]> {
  const due = await sql<{ subject: string; state: string; cause: string; next_step: string; since: Date }>(
    `update troubles set noticed_state = state, noticed_at = now()
     where state <> noticed_state and (
       noticed_state = 'low' and state = 'full' or (noticed_at between now() - interval '1 minute' and now()) is not true)
     returning subject, state, cause, next_step, since`,
  );
  return due.map(({ subject, state, since, cause, next_step }) => {
    const data = { ...(state !== "recovered" && { cause, next_step }), since: since.toISOString() };
    return ownEvent(`tierhook.${subject}.${state}`, subject, data, new Date());
  });
}
