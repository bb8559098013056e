import type { Context } from "@/lib/base/context";
import { formatCount, plural } from "@/lib/base/counts";
import { listRefusals } from "@/lib/ingest/refusals/list";
import type { Refusal } from "@/lib/ingest/refusals/schemas";
import { causeOf } from "@/lib/ingest/tallies";
import { currentConfiguration } from "@/lib/routing/current";
import type { Attention } from "./schemas";

const TOLD_TO_TRY_AGAIN = ["too_many_requests", "busy", "database_unavailable", "disk_full"];
const CAUSES_SHOWN = 3;

/** Events that never came in. A stranger's are left out, and so are those whose sender was told to try again. */
export async function attentionToRefusals(ctx: Context): Promise<Attention[]> {
  const [{ sources }, refusals, left] = await Promise.all([
    currentConfiguration(ctx),
    listRefusals(ctx, "interval '1 day'"),
    ctx.db.sql<{ count: number }>("select count(*) from inbox where refusal is not null having count(*) > 0"),
  ]);
  const senders = new Map<string, Refusal[]>();
  for (const refusal of refusals) {
    const { token, source, code } = refusal;
    // What a source refuses because it is switched off is meant to be refused.
    if (TOLD_TO_TRY_AGAIN.includes(code) || !(token || sources.get(source ?? "")?.enabled)) continue;
    const sender = token ? `with the token ${token}` : `to the source ${source}`;
    senders.set(sender, [...(senders.get(sender) ?? []), refusal]);
  }
  return [
    ...left.map(
      ({ count }): Attention => ({
        kind: "inbox",
        message: `The SQL inbox holds ${plural(count, "event")} that no worker can take in.`,
        next_step: "Mend or discard each. The Events page and `tierhook inbox list` say why.",
        target_id: null,
      }),
    ),
    ...[...senders].map(
      ([sender, own]): Attention => ({
        kind: "refusals",
        message: `${plural(total(own), "request")} ${sender} ${total(own) === 1 ? "was" : "were"} refused. ${causes(own)}`,
        next_step: "Mend the sender, then clear the refusals on the Events page or with `tierhook refusals clear`.",
        target_id: null,
      }),
    ),
  ];
}

const total = (refusals: Refusal[]): number => refusals.reduce((sum, { count }) => sum + count, 0);

/** The latest first. Where there are several, each has its own count. */
function causes(refusals: Refusal[]): string {
  const each = [...new Set(refusals.map(({ detail }) => causeOf(detail)))].map((cause) =>
    refusals.filter(({ detail }) => causeOf(detail) === cause),
  );
  if (each.length === 1) return refusals[0]?.detail ?? "";
  const shown = each.slice(0, CAUSES_SHOWN).map((same) => `${formatCount(total(same))} × ${same[0]?.detail}`);
  const more = each.length - shown.length;
  return [...shown, ...(more > 0 ? [`And ${plural(more, "other cause")}.`] : [])].join(" ");
}
