import type { Context } from "@/lib/base/context";
import { atOneMoment } from "@/lib/base/db/by-index";
import { invalid } from "@/lib/base/errors";
import { toPage } from "@/lib/base/paging";
import { type Actor, allows } from "@/lib/base/roles";
import { type DeliveryKey, deliveryId, parseDeliveryId } from "@/lib/events/delivery";
import { currentConfiguration } from "@/lib/routing/current";
import { readHeadlines } from "../events/headlines";
import { isSlow } from "../events/match";
import { seqRange } from "../events/newest";
import { type SearchPage, searchBack } from "../events/search";
import type { DeliveryQuery } from "./filter";
import { newestDeliveries } from "./newest";
import { readDeliveryRows, toDelivery } from "./rows";
import type { DeliveryItem } from "./schemas";
import { selectionsOf } from "./selection";

export async function listDeliveries(
  ctx: Context,
  actor: Actor,
  query: DeliveryQuery,
): Promise<SearchPage<DeliveryItem>> {
  const after = query.cursor === undefined ? null : parseDeliveryId(query.cursor);
  if (query.cursor !== undefined && !after) throw invalid([{ path: "cursor", message: "Not a cursor of this list." }]);
  const configuration = await currentConfiguration(ctx);
  const selections = await selectionsOf(ctx, query, allows(actor.role, "operator"));

  return atOneMoment(ctx.db, async ({ sql }) => {
    const { found, paused } = await searchBack(sql, {
      range: await seqRange(sql, query, after?.event_seq),
      limit: query.limit,
      isSlow: selections.some(({ events }) => isSlow(events)),
      async find(stretch) {
        const window = { ...stretch, after, limit: query.limit + 1 };
        const keys = new Map<string, DeliveryKey>();
        for (const selection of selections) {
          for (const key of await newestDeliveries(sql, selection, window)) keys.set(deliveryId(key), key);
        }
        return [...keys.values()].sort((a, b) => b.event_seq - a.event_seq || b.slot - a.slot);
      },
    });
    const page = toPage(found, query.limit, deliveryId);
    const rows = await readDeliveryRows(sql, page.items);
    const seqs = rows.map(({ event_seq }) => event_seq);
    const headlines = await readHeadlines(sql, configuration, actor, seqs);
    return {
      ...page,
      items: rows.map((row) => ({ ...toDelivery(row, configuration), headline: headlines.get(row.event_seq) ?? null })),
      // Beyond any slot of the event before, so that the next page begins with that event.
      ...(paused && { next_cursor: `${paused.seq - 1}-999999999`, searched: paused.searched }),
    };
  });
}
