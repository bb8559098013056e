import type { Context } from "@/lib/base/context";
import { withIsoTimes } from "@/lib/base/db/sql";
import type { StoredEvent } from "@/lib/events/event";

export async function readStoredEvent(ctx: Context, eventId: string): Promise<StoredEvent | undefined> {
  const [row] = await withIsoTimes(ctx.db.sql)<StoredEvent>(
    "select event_id, type, occurred_at, correlation_id, source, scope, data from events where event_id = $1",
    [eventId],
  );
  return row;
}
