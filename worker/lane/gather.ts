import { configuredLabel } from "@/lib/config/pair-label";
import { conditionHolds } from "@/lib/payload/condition";
import { fillHeaders, fillUrl } from "@/lib/payload/fill-target";
import { type LabelledEvent, type Message, messageFor } from "@/lib/payload/messages/message";
import { RenderError } from "@/lib/payload/render";
import { shapeEvent } from "@/lib/payload/shape";
import type { PayloadTarget } from "@/lib/payload/target";
import { destinationOf } from "@/lib/policy/destination";
import { isLate } from "@/lib/policy/lane/gathering";
import { addVerdict, type Delivery, type Lane, type Ready } from "@/lib/policy/lane/state";
import { addToPile, type Pile } from "@/lib/policy/summaries/pile";
import { verdictUnsent } from "@/lib/policy/verdict";
import { eventOf } from "@/lib/queue/read";
import { needToPile } from "./need";
import type { Services } from "./services";
import { Seat, turnsOf } from "./turns";

/** Resolves a page of deliveries, and adds each to the pile or gives it a verdict. */
export async function pileUp(services: Services, lane: Lane, pile: Pile<Ready>, page: Delivery[]): Promise<void> {
  const { ctx, clock } = services;
  const { routing, lane: entry } = lane.setup;
  const seat = new Seat();
  for (const delivery of page.sort((a, b) => a.event_seq - b.event_seq)) {
    const destination = destinationOf(routing, entry, delivery, clock.now());
    if ("verdict" in destination) {
      addVerdict(lane, destination.verdict);
      continue;
    }
    const ready = { delivery, target: destination.target };
    const need = needToPile(ready);
    const turn = need && (await turnsOf(ctx).wait(seat, need));
    try {
      const event = await eventOf(ctx.db.hot.sql, delivery);
      if (!event) continue;
      const pairLabel = configuredLabel(routing.configuration, delivery.subject.pair);
      const add = (): void => pileOne(services, lane, pile, ready, { ...event, pairLabel });
      if (turn) turn.timed(add);
      else add();
    } finally {
      turn?.end();
    }
  }
}

function pileOne(
  { clock, pathKey }: Services,
  lane: Lane,
  pile: Pile<Ready>,
  ready: Ready,
  event: LabelledEvent,
): void {
  const { delivery, target } = ready;
  if (!conditionHolds(target, event)) {
    addVerdict(lane, verdictUnsent(delivery, "target_disabled"));
    return;
  }
  const shaped = (): LabelledEvent => shapeEvent(event, target, pathKey);
  pile.late ||= isLate(lane, delivery, clock.now());
  // Few messages of a pile are ever read, but a large event must not stay in memory for that.
  const message = delivery.packed ? worded(event, target, pathKey) : constant(copied(messageFor(shaped())));
  const whole = delivery.packed ? messageFor(event) : copied(messageFor(event));
  addToPile(pile, ready, event, { whole, message, address: addressOf(target, shaped) });
}

/** A slice of an event's text would keep all of it in memory. */
const copied = (message: Message): Message => structuredClone(message);

const constant = (message: Message) => (): Message => message;

const worded = (event: LabelledEvent, target: PayloadTarget, pathKey: Buffer) => (): Message =>
  messageFor(shapeEvent(event, target, pathKey));

/** An event's id and time are in no two addresses alike, and a summary has its own. */
function addressOf({ url, headers, name, target_key }: PayloadTarget, shaped: () => LabelledEvent): string {
  if (![url, ...Object.values(headers)].some((text) => text.includes("{"))) return "";
  const time = new Date(0).toISOString();
  const event = { ...shaped(), event_id: "id", occurred_at: time };
  const item = { event, delivery: { target: name, target_key, attempt: 1, sent_at: time } };
  try {
    return JSON.stringify([fillUrl(url, item), fillHeaders(headers, item)]);
  } catch (error) {
    if (error instanceof RenderError) return error.code;
    throw error;
  }
}
