import { hash } from "node:crypto";
import { abreast } from "@/lib/base/abreast";
import { allowsPrivateAddresses, configuredLabel } from "@/lib/config/configuration";
import type { StoredEvent } from "@/lib/events/event";
import { conditionHolds } from "@/lib/payload/condition";
import type { Framing, LabelledEvent } from "@/lib/payload/messages/message";
import { RenderError, type RenderedRequest, type RenderItem, renderRequest } from "@/lib/payload/render";
import type { Delivery, Ready } from "@/lib/policy/lane/delivery";
import { type Attempt, type Verdict, verdictAfterAttempt, verdictUnsent } from "@/lib/policy/verdict";
import { readEvent } from "@/lib/queue/read";
import type { Services } from "./services";
import type { Turn } from "./turns";

/** A verdict on each delivery, and the request if one was made. */
export interface AttemptResult {
  verdicts: Verdict[];
  attempt?: Attempt;
  carried: number;
}

interface Rendered {
  /** On the deliveries that the request does not carry. */
  verdicts: Verdict[];
  carried: Delivery[];
  request?: RenderedRequest;
  id: string;
}

/** Renders, signs and sends one request. It rejects only when an event could not be read, and then sent nothing. */
export async function makeAttempt(
  services: Services,
  group: Ready[],
  free: boolean,
  turn?: Turn,
): Promise<AttemptResult> {
  const { clock, sender, routing } = services;
  const { target, message } = group[0] as Ready;
  const { verdicts, carried, request, id } = await renderInTurn(services, group, turn);
  if (!request) return { verdicts, carried: 0 };
  turn?.carries(request.body.length);

  const startedAt = clock.now();
  const allowPrivateAddresses = allowsPrivateAddresses(routing.configuration);
  const reached = carried[0]?.history.at(-1)?.reached;
  const outcome = await sender.send(target, request, { id, now: startedAt, allowPrivateAddresses, reached });
  const attempt: Attempt = {
    outcome,
    startedAt,
    endedAt: clock.now(),
    latencyMs: outcome.latency_ms,
    free,
    chance: Math.random(),
    note: request.note ?? message?.note,
    summary: message?.framing.summary && { id, count: carried.length },
  };
  for (const delivery of carried) verdicts.push(verdictAfterAttempt(delivery, target, attempt));
  if (message && outcome.delivered) (verdicts[0] as Verdict).told = message.told;
  return { verdicts, attempt, carried: carried.length };
}

/** A request may hang for a long time, so a large event is in memory only in here. */
async function renderInTurn(services: Services, group: Ready[], turn?: Turn): Promise<Rendered> {
  if (!turn) await abreast();
  const events: StoredEvent[] = [];
  // A message is rendered from its first delivery's event.
  for (const { delivery } of group[0]?.message ? group.slice(0, 1) : group) {
    const event = delivery.event ?? (await readEvent(services.ctx.db.hot.sql, delivery.event_seq));
    if (!event) throw new Error("A waiting delivery's event is gone.");
    events.push(event);
  }
  return turn ? turn.timed(() => render(services, group, events)) : render(services, group, events);
}

/** The same for the same events, so that a receiver can tell a repeated batch. */
function batchId(items: RenderItem[]): string {
  return `batch_${hash("sha256", items.map(({ event }) => event.event_id).join()).slice(0, 32)}`;
}

function render({ clock, pathKey, ctx, routing }: Services, group: Ready[], events: StoredEvent[]): Rendered {
  const { delivery: first, target, message } = group[0] as Ready;
  const verdicts: Verdict[] = [];
  const items: (RenderItem & { delivery: Delivery })[] = [];
  for (const [index, event] of events.entries()) {
    const { delivery, target: own } = group[index] as Ready;
    const pairLabel = configuredLabel(routing.configuration, delivery.subject.pair);
    if (!message && !conditionHolds(own, event, pairLabel)) verdicts.push(verdictUnsent(delivery, "target_disabled"));
    else {
      items.push({
        delivery,
        event: message ? framed(event, message.framing) : event,
        attempt: delivery.attempts + 1,
        pairLabel,
      });
    }
  }
  const carried = (message ? group : items).map(({ delivery }) => delivery);
  if (!items[0]) return { verdicts, carried, id: "" };

  const id = target.batch ? batchId(items) : items[0].event.event_id;
  const publicUrl = ctx.settings.TIERHOOK_PUBLIC_URL;
  try {
    const request = renderRequest(items, target, {
      schemaVersion: first.schema_version,
      now: clock.now(),
      pathKey,
      publicUrl,
    });
    return { verdicts, carried, request, id };
  } catch (error) {
    const code = error instanceof RenderError ? error.code : undefined;
    if (!code) ctx.log.error({ err: error, target_key: target.target_key }, "could not render a request");
    for (const delivery of carried) verdicts.push(verdictUnsent(delivery, "render_failed", code));
    return { verdicts, carried: [], id };
  }
}

/** Words that are not the event's own go under an id of their own. */
function framed(event: StoredEvent, framing: Framing): LabelledEvent {
  const { summary } = framing;
  return { ...event, framing, summary, event_id: summary?.id ?? event.event_id, stored_id: event.event_id };
}
