import type { LaneSettings } from "@/lib/config/fields";
import { heldUntil, isHeld } from "../breaker";
import { isExpired } from "../destination";
import { type Turn, turnFor } from "../pace";
import { chooseBatch } from "./batch";
import { type Gather, nextGather, urgentIsAhead } from "./gathering";
import { hasSlot, mustSettleFirst, notBefore, probeMayGo } from "./limits";
import { nextRead } from "./reading";
import { KINDS, type Kind, type Lane, type Read, type Ready, type Review, type Write } from "./state";

/** What a lane needs to know beyond itself. */
export interface Moment {
  now: number;
  leased: boolean;
  /** While results cannot be written, each further request could become a repeat. */
  canSettle: boolean;
  /** Whether the worker has the memory and the time for this request now. If not, it wakes the lane when it may have. */
  admits?(group: Ready[], kind: Kind): boolean;
}

/** One request for `group`, unless that is empty. `expired` came up with it, but are too old to go. */
export interface Send {
  do: "send";
  kind: Kind;
  held: boolean;
  settings: LaneSettings;
  group: Ready[];
  expired: Ready[];
}

/** Take a turn in the service's pace. */
type TakeTurn = { do: "takeTurn"; kind: Kind; turn: Turn };

export type Statement =
  | Read
  | Gather
  | TakeTurn
  | { do: "write"; write: Write }
  | { do: "bringForward"; which: "all" | "waited" }
  | { do: "review"; review: Review };

/** Any event ends a wait early. */
type Wait = { do: "wait"; until: number };

/** What the lane should do now. It changes nothing: `events.ts` records that an action began, and how it ended. */
export function nextAction(lane: Lane, { now, leased, canSettle, admits }: Moment): Send | Statement | Wait {
  if (!leased || !canSettle) return { do: "wait", until: Infinity };
  if (lane.phase === "leaving")
    return (lane.statement === "none" && nextWrite(lane)) || { do: "wait", until: Infinity };
  const settings = lane.setup.lane.state === "active" ? lane.setup.settings : undefined;
  const sending: Send | TakeTurn | Wait = settings
    ? nextSend(lane, settings, now, admits)
    : { do: "wait", until: Infinity };
  if (sending.do !== "wait") return sending;
  const statement = lane.statement === "none" && nextStatement(lane, settings, now);
  if (statement) return statement;

  const readTimes = [lane.nextRetryAt];
  if (lane.unread.ordinary || now >= lane.nextRetryAt) {
    readTimes.push(heldUntil(lane.breaker), lane.blockedUntil, lane.nextSlotAt);
  }
  return { do: "wait", until: Math.min(sending.until, ...readTimes.filter((time) => time > now)) };
}

function nextSend(lane: Lane, settings: LaneSettings, now: number, admits: Moment["admits"]): Send | TakeTurn | Wait {
  const held = isHeld(lane.breaker, now);
  let until = Infinity;
  for (const kind of KINDS) {
    const queue = lane.ready[kind];
    if (queue.length === 0 || mustSettleFirst(lane) || !hasSlot(lane, settings, kind, now)) continue;
    if (kind !== "urgent" && lane.setup.gathersFor && urgentIsAhead(lane, held)) break;
    if (held && kind === "priority" && lane.ready.urgent.length + lane.inFlight.urgent > 0) continue;
    if (held && kind === "ordinary" && !lane.setup.gathersFor && !probeMayGo(lane, settings, now)) break;
    if (now < notBefore(lane, kind)) {
      until = Math.min(until, notBefore(lane, kind));
      if (held) continue;
      break;
    }
    const turn = now >= lane.turnUntil[kind] && turnFor((queue[0] as Ready).target, kind === "urgent");
    if (turn && lane.statement !== "none") break;
    if (turn) return { do: "takeTurn", kind, turn };
    const chosen = held || kind !== "ordinary" ? queue.slice(0, 1) : chooseBatch(queue, settings, now);
    if ("until" in chosen) return { do: "wait", until: Math.min(until, chosen.until) };
    if (admits && !admits(chosen, kind)) break;

    const send: Send = { do: "send", kind, held, settings, group: [], expired: [] };
    for (const ready of chosen) send[isExpired(ready.delivery, ready.target, now) ? "expired" : "group"].push(ready);
    return send;
  }
  return { do: "wait", until };
}

function nextWrite({ writes }: Lane): Statement | undefined {
  const write = writes.find(({ urgent }) => urgent) ?? writes[0];
  return write && { do: "write", write };
}

function nextStatement(lane: Lane, settings: LaneSettings | undefined, now: number): Statement | undefined {
  const gather = settings && lane.setup.gathersFor && !lane.rowIsStale ? nextGather(lane, settings, now) : undefined;
  if (gather?.kind === "urgent") return gather;
  if (lane.writes.length > 0) return nextWrite(lane);
  // A failure that is not yet written would be missed, and keep its long wait.
  if (lane.bringForward) return lane.unsettled > 0 ? undefined : { do: "bringForward", which: lane.bringForward };
  const read = gather ?? nextRead(lane, settings, now);
  return read ?? (lane.review && !mustSettleFirst(lane) ? { do: "review", review: lane.review } : undefined);
}

/** Whether the lane is held up until its verdicts are written. Under `drop_newest` they count as backlog till then. */
export function waitsForSettling(lane: Lane): boolean {
  const { max_backlog, overflow } = lane.setup.settings ?? {};
  return (
    mustSettleFirst(lane) ||
    !!lane.bringForward ||
    !!lane.setup.gathersFor ||
    (max_backlog !== undefined && overflow === "drop_newest")
  );
}
