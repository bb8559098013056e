import type { Context } from "@/lib/base/context";
import { withIsoTimes } from "@/lib/base/db/sql";
import { configuredLabel } from "@/lib/config/configuration";
import type { StoredEvent } from "@/lib/events/event";
import type { LabelledEvent } from "@/lib/payload/messages/message";
import { currentConfiguration } from "@/lib/routing/current";

export async function readStoredEvent(ctx: Context, eventId: string): Promise<LabelledEvent | undefined> {
  const [row] = await withIsoTimes(ctx.db.sql)<StoredEvent & { pair_uid: string | null }>(
    `select event_id, type, occurred_at, correlation_id, source, scope, data, title, message, level, link, pair_uid
     from events where event_id = $1`,
    [eventId],
  );
  return row && { ...row, pairLabel: configuredLabel(await currentConfiguration(ctx), row.pair_uid) };
}
