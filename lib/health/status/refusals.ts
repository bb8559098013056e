import type { Context } from "@/lib/base/context";
import { plural } from "@/lib/base/counts";
import { flushRefusals } from "@/lib/ingest/refusals/record";
import { currentConfiguration } from "@/lib/routing/current";
import type { Attention } from "./schemas";

/** Events that never came in. A stranger's are left out, and so are those whose sender was told to try again. */
export async function attentionToRefusals(ctx: Context): Promise<Attention[]> {
  await flushRefusals(ctx);
  // What a source refuses because it is switched off is meant to be refused.
  const sources = [...(await currentConfiguration(ctx)).sources.values()].filter(({ enabled }) => enabled);
  const [senders, left] = await Promise.all([
    ctx.db.sql<{ sender: string; count: number; detail: string }>(
      `select sender, sum(count)::bigint as count, (array_agg(detail order by last_at desc))[1] as detail
       from refusals, coalesce('with the token ' || token, 'to the source ' || ($1::json ->> source_id)) as sender
       where sender is not null and last_at > now() - interval '1 day'
         and code not in ('too_many_requests', 'busy', 'database_unavailable', 'disk_full')
       group by sender order by max(last_at) desc`,
      [JSON.stringify(Object.fromEntries(sources.map(({ id, name }) => [id, name])))],
    ),
    ctx.db.sql<{ count: number }>("select count(*) from inbox where refusal is not null having count(*) > 0"),
  ]);
  return [
    ...left.map(
      ({ count }): Attention => ({
        kind: "inbox",
        message: `The SQL inbox holds ${plural(count, "event")} that no worker can take in.`,
        next_step: "Mend or discard each. The Events page and `tierhook inbox list` say why.",
        target_id: null,
      }),
    ),
    ...senders.map(
      ({ sender, count, detail }): Attention => ({
        kind: "refusals",
        message: `${plural(count, "request")} ${sender} ${count === 1 ? "was" : "were"} refused. ${detail}`,
        next_step: "Mend the sender, then clear the refusals on the Events page or with `tierhook refusals clear`.",
        target_id: null,
      }),
    ),
  ];
}
