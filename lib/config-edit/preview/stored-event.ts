import type { Context } from "@/lib/base/context";
import type { StoredEvent } from "@/lib/events/event";

export async function readStoredEvent(ctx: Context, eventId: string): Promise<StoredEvent | undefined> {
  const [row] = await ctx.db.sql<Omit<StoredEvent, "occurred_at"> & { occurred_at: Date }>(
    "select event_id, type, occurred_at, correlation_id, source, scope, data from events where event_id = $1",
    [eventId],
  );
  return row && { ...row, occurred_at: row.occurred_at.toISOString() };
}
