import type { Context } from "@/lib/base/context";
import { byIndex } from "@/lib/base/db/by-index";
import { invalid } from "@/lib/base/errors";
import { type Page, toPage } from "@/lib/base/paging";
import { type DeliveryKey, deliveryId, parseDeliveryId } from "@/lib/events/delivery";
import { currentConfiguration } from "@/lib/routing/current";
import { seqRange } from "../events/newest";
import type { DeliveryQuery } from "./filter";
import { newestDeliveries } from "./newest";
import { readDeliveryRows, toDelivery } from "./rows";
import type { Delivery } from "./schemas";
import { selectionsOf } from "./selection";

export async function listDeliveries(ctx: Context, query: DeliveryQuery): Promise<Page<Delivery>> {
  const after = query.cursor === undefined ? null : parseDeliveryId(query.cursor);
  if (query.cursor !== undefined && !after) throw invalid([{ path: "cursor", message: "Not a cursor of this list." }]);
  const configuration = await currentConfiguration(ctx);
  const selections = await selectionsOf(ctx, query);

  return byIndex(ctx.db, async ({ sql }) => {
    const window = { ...(await seqRange(sql, query, after?.event_seq)), after, limit: query.limit + 1 };
    const found = new Map<string, DeliveryKey>();
    for (const selection of selections) {
      for (const key of await newestDeliveries(sql, selection, window)) found.set(deliveryId(key), key);
    }
    const newestFirst = [...found.values()].sort((a, b) => b.event_seq - a.event_seq || b.slot - a.slot);
    const page = toPage(newestFirst, query.limit, deliveryId);
    const rows = await readDeliveryRows(sql, page.items);
    return { ...page, items: rows.map((row) => toDelivery(row, configuration)) };
  });
}
