import { hash } from "node:crypto";
import { abreast } from "@/lib/base/abreast";
import type { Context } from "@/lib/base/context";
import { configuredLabel } from "@/lib/config/pair-label";
import { allowsPrivateAddresses } from "@/lib/config/private-addresses";
import type { StoredEvent } from "@/lib/events/event";
import { conditionHolds } from "@/lib/payload/condition";
import { type LabelledEvent, pageLink, type Summary } from "@/lib/payload/messages/message";
import { RenderError, type RenderedRequest, type RenderItem, renderRequest } from "@/lib/payload/render";
import type { Delivery, Ready } from "@/lib/policy/lane/state";
import { type Attempt, type Verdict, verdictAfterAttempt, verdictUnsent } from "@/lib/policy/verdict";
import { unpackEvent } from "@/lib/queue/page";
import { eventOf } from "@/lib/queue/read";
import type { Services } from "./services";
import type { Turn } from "./turns";

/** A verdict on each delivery, and the request if one was made. */
export interface AttemptResult {
  verdicts: Verdict[];
  attempt?: Attempt;
  carried: number;
}

interface Rendered {
  verdicts: Verdict[];
  items: (RenderItem & { delivery: Delivery })[];
  request?: RenderedRequest;
}

/** Renders, signs and sends one request. It rejects only when an event could not be read, and then sent nothing. */
export async function makeAttempt(
  services: Services,
  group: Ready[],
  free: boolean,
  turn?: Turn,
): Promise<AttemptResult> {
  const { clock, sender, routing } = services;
  const { target } = group[0] as Ready;
  // Work in a turn is timed at once, since the next turn depends on it.
  if (!turn) await abreast();
  const { verdicts, items, request } = !turn
    ? render(services, group)
    : group.every(({ delivery }) => delivery.packed)
      ? turn.timed(() => render(services, group))
      : await withEvents(services, group).then((loaded) => turn.timed(() => render(services, loaded)));
  if (!request) return { verdicts, carried: 0 };
  turn?.holds(request.body.length);

  const id = target.batch ? batchId(items) : (items[0] as RenderItem).event.event_id;
  // A request may hang for a long time, and a large event must not stay in memory with it.
  const carried = items.splice(0).map(({ delivery }) => delivery);
  const startedAt = clock.now();
  const allowPrivateAddresses = allowsPrivateAddresses(routing.configuration);
  const reached = carried[0]?.history.at(-1)?.reached;
  const outcome = await sender.send(target, request, { id, now: startedAt, allowPrivateAddresses, reached });
  const endedAt = clock.now();
  const attempt: Attempt = {
    outcome,
    startedAt,
    endedAt,
    latencyMs: outcome.latency_ms,
    free,
    chance: Math.random(),
    note: request.note,
  };
  for (const delivery of carried) verdicts.push(verdictAfterAttempt(delivery, target, attempt));
  return { verdicts, attempt, carried: carried.length };
}

/** The same for the same events, so that a receiver can tell a repeated batch. */
function batchId(items: RenderItem[]): string {
  return `batch_${hash("sha256", items.map(({ event }) => event.event_id).join()).slice(0, 32)}`;
}

function render({ clock, pathKey, ctx, routing }: Services, group: (Ready & { event?: StoredEvent })[]): Rendered {
  const rendered: Rendered = { verdicts: [], items: [] };
  for (const { delivery, target, summary, event = unpackEvent(delivery) } of group) {
    if (!conditionHolds(target, event)) {
      rendered.verdicts.push(verdictUnsent(delivery, "target_disabled"));
    } else {
      const pairLabel = configuredLabel(routing.configuration, delivery.subject.pair);
      const sent = summary ? asSummary(event, summary, routing.lanes.get(target.target_key)?.id, ctx) : event;
      rendered.items.push({ delivery, event: sent, attempt: delivery.attempts + 1, pairLabel });
    }
  }
  if (rendered.items.length === 0) return rendered;

  const { delivery, target } = group[0] as Ready;
  try {
    const options = {
      schemaVersion: delivery.schema_version,
      now: clock.now(),
      pathKey,
      publicUrl: ctx.settings.TIERHOOK_PUBLIC_URL,
    };
    rendered.request = renderRequest(rendered.items, target, options);
  } catch (error) {
    const code = error instanceof RenderError ? error.code : undefined;
    if (!code) ctx.log.error({ err: error, target_key: target.target_key }, "could not render a request");
    for (const item of rendered.items) rendered.verdicts.push(verdictUnsent(item.delivery, "render_failed", code));
  }
  return rendered;
}

/** A summary goes as the newest of its events would, under its own id and in its own words. */
function asSummary(event: StoredEvent, summary: Summary, laneId: number | undefined, ctx: Context): LabelledEvent {
  const link = pageLink(ctx.settings.TIERHOOK_PUBLIC_URL, "/deliveries", { target: String(laneId) });
  return { ...event, event_id: summary.id, summary: { ...summary, message: { ...summary.message, link } } };
}

async function withEvents({ ctx }: Services, group: Ready[]): Promise<(Ready & { event: StoredEvent })[]> {
  const loaded = [];
  for (const ready of group) {
    const event = await eventOf(ctx.db.hot.sql, ready.delivery);
    if (!event) throw new Error("A waiting delivery's event is gone.");
    loaded.push({ ...ready, event });
  }
  return loaded;
}
