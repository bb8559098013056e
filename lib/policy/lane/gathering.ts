import type { EffectiveTarget, LaneSettings } from "@/lib/config/fields";
import { retryDueAt } from "../backoff";
import { heldUntil, isHeld } from "../breaker";
import { MINUTE_MS, memoryUnder, noteHolding, remember } from "../summaries/memory";
import { outgoing } from "../summaries/outgoing";
import { isFull, Pile } from "../summaries/pile";
import { planPile } from "../summaries/plan";
import { isQuiet, quietEnd } from "../summaries/quiet-hours";
import type { Attempt, Verdict } from "../verdict";
import { mustSettleFirst, notBefore, probeMayGo } from "./limits";
import { type Delivery, KINDS, type Kind, type Lane, type Ready, type Write } from "./state";

// A lane that collapses works in rounds: it gathers all that is due into a pile, plans it, and then sends and writes.
// Urgent deliveries have rounds of their own, which go ahead between any two statements of the others.

/** The most deliveries in a round, which bounds its memory, and so the most in a summary. */
export const MOST_GATHERED = 50_000;
const PAGE = 250;
const MOST_WRITTEN_AT_ONCE = 2500;

/** List what is due, unless that has been done, and read the next page of it. */
export interface Gather {
  do: "gather";
  /** `ordinary` takes in all that is not urgent. `priority` is for a held lane's tries. */
  kind: Kind;
  now: number;
  held: boolean;
}

const isBusy = (lane: Lane, kind: Kind): boolean => lane.ready[kind].length + lane.inFlight[kind] > 0;

export function urgentIsAhead(lane: Lane, held: boolean): boolean {
  return held ? lane.inFlight.urgent > 0 : isBusy(lane, "urgent") || lane.unread.urgent || !!lane.piles.urgent;
}

export function nextGather(lane: Lane, settings: LaneSettings, now: number): Gather | undefined {
  if (mustSettleFirst(lane)) return undefined;
  const held = isHeld(lane.breaker, now);
  const kind = KINDS.find((one) => lane.piles[one] || mayBegin(lane, settings, one, held, now));
  return kind && { do: "gather", kind, now, held };
}

/** A round begins when the last is on record, so that no delivery is in two. */
function mayBegin(lane: Lane, settings: LaneSettings, kind: Kind, held: boolean, now: number): boolean {
  if (kind === "urgent") return lane.unread.urgent && !isBusy(lane, kind) && !lane.writes.some(({ urgent }) => urgent);
  const isOnRecord = lane.unsettled + lane.writes.length === 0 && !lane.piles.ordinary;
  if (!isOnRecord || isBusy(lane, "priority") || isBusy(lane, "ordinary")) return false;
  if (kind === "priority")
    return held && lane.unread.priority && !isBusy(lane, "urgent") && now >= notBefore(lane, kind);
  if (!lane.unread.ordinary && now < lane.nextRetryAt) return false;
  if (!held || isQuiet(lane.setup.gathersFor as EffectiveTarget, now)) return true;
  return now >= heldUntil(lane.breaker) && probeMayGo(lane, settings, now);
}

export function gatherBegan(lane: Lane, { kind, now }: Gather): void {
  if (lane.piles[kind]) return;
  lane.unread[kind] = false;
  if (kind === "ordinary" && now >= lane.nextRetryAt) {
    lane.nextRetryAt = Infinity;
    lane.unread.urgent = true;
  }
}

export function dueListed(lane: Lane, { kind, now, held }: Gather, due: number[], nextDueAt: number | null): void {
  lane.nextRetryAt = Math.min(lane.nextRetryAt, nextDueAt ?? Infinity);
  if (due.length === 0) return;
  const urgent = kind === "urgent";
  const pile = new Pile<Ready>(urgent, !urgent && isQuiet(lane.setup.gathersFor as EffectiveTarget, now));
  pile.late = held;
  lane.piles[kind] = { pile, unread: due, more: due.length >= MOST_GATHERED };
}

export const nextPage = (lane: Lane, kind: Kind): number[] => lane.piles[kind]?.unread.splice(0, PAGE) ?? [];

/** Whether it waited for the receiver, or for a worker. */
export function isLate(lane: Lane, { retrying, held, due_at }: Delivery, now: number): boolean {
  return retrying || (!held && due_at < Math.max(lane.lastHeldAt, now - MINUTE_MS));
}

/** Once the pile is whole, or full, this makes its requests ready and its holds due for writing. */
export function pagePiled(lane: Lane, kind: Kind, now: number): void {
  const gathered = lane.piles[kind];
  if (!gathered || (gathered.unread.length > 0 && !isFull(gathered.pile))) return;
  const { pile, unread, more } = gathered;
  const { urgent } = pile;
  const target = lane.setup.gathersFor as EffectiveTarget;
  delete lane.piles[kind];
  // Quiet hours may have begun while it was read.
  if (!urgent && !pile.quiet && isQuiet(target, now)) {
    lane.unread[kind] = true;
    return;
  }

  const memory = memoryUnder(target, lane.memory);
  lane.memory = memory;
  const { parcels, holds, recall } = planPile(pile, memory, target, now, quietEnd(target, now));
  lane.unread[kind] ||= more || unread.length > 0 || recall.length > 0;
  noteHolding(
    memory,
    holds.map(({ group }) => group),
    recall,
  );
  if (recall.length > 0) lane.writes.push({ urgent, members: [], change: { recall } });
  const alike = new Map<string, Write>();
  for (const { group, reason: hold, until } of holds) {
    const change = { hold, until, about: group.news && group.about };
    const id = JSON.stringify(change);
    alike.set(id, { urgent, change, members: (alike.get(id)?.members ?? []).concat(group.members) });
    lane.nextRetryAt = Math.min(lane.nextRetryAt, until);
  }
  for (const write of alike.values()) addWrite(lane, write);
  const told = { ...memory.told };
  for (const parcel of parcels) {
    const { lead, others, summary } = outgoing(parcel, told);
    lane.taken.add(lead.delivery.event_seq);
    lane.ready[kind].push({ ...lead, parcel, others, summary });
  }
}

/** In parts, so that no statement is long. */
function addWrite(lane: Lane, write: Write): void {
  for (let from = 0; from === 0 || from < write.members.length; from += MOST_WRITTEN_AT_ONCE) {
    lane.writes.push({ ...write, members: write.members.slice(from, from + MOST_WRITTEN_AT_ONCE) });
  }
}

/** `verdict` is that on the delivery which led the request. */
export function parcelEnded(lane: Lane, ready: Ready, verdict: Verdict, attempt: Attempt | undefined): void {
  const { parcel, others: members = [], summary, target, delivery } = ready;
  const { urgent } = delivery;
  const entry = verdict.history?.at(-1);
  if (entry && summary) entry.summary = { id: summary.id, count: summary.count };
  const delivered = attempt?.outcome.delivered;
  if (delivered && parcel && lane.memory) remember(lane.memory, target, urgent, parcel, attempt.endedAt);
  if (delivered && urgent) {
    // What it has passed may be out of date now, and is planned again.
    for (const kind of ["priority", "ordinary"] as const) {
      for (const passed of lane.ready[kind].splice(0)) lane.taken.delete(passed.delivery.event_seq);
    }
    lane.unread.ordinary = true;
  }
  // A probe that fails costs the others nothing, and they stay as they are.
  if (entry?.free || (members.length === 0 && !delivered)) return;
  const again = attempt && !attempt.outcome.delivered && attempt.outcome.retry;
  const retry_at = again ? (verdict.due_at ?? retryDueAt(1, target, { now: attempt.endedAt, chance: 0 })) : undefined;
  addWrite(lane, { urgent, members, change: { like: verdict, attempts_allowed: target.max_attempts, retry_at } });
}

export function written(lane: Lane, write: Write): void {
  lane.writes = lane.writes.filter((other) => other !== write);
  if (write.change && "recall" in write.change) lane.unread.urgent = true;
}
