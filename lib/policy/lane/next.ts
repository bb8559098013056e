import type { LaneSettings } from "@/lib/config/fields";
import { heldUntil, isHeld } from "../breaker";
import { isExpired } from "../destination";
import { chooseBatch } from "./batch";
import { hasSlot, mustSettleFirst, notBefore } from "./limits";
import { nextRead, type Read } from "./reading";
import { KINDS, type Kind, type Lane, type Ready, type Review } from "./state";

/** What a lane needs to know beyond itself. */
export interface Moment {
  now: number;
  leased: boolean;
  /** While results cannot be written, each further request could become a repeat. */
  canSettle: boolean;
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

export type Statement = Read | { do: "bringForward"; which: "all" | "waited" } | { do: "review"; review: Review };

/** Any event ends a wait early. */
type Wait = { do: "wait"; until: number };

/** What the lane should do now. It changes nothing: `events.ts` records that an action began, and how it ended. */
export function nextAction(lane: Lane, { now, leased, canSettle }: Moment): Send | Statement | Wait {
  if (lane.phase === "leaving" || !leased || !canSettle) return { do: "wait", until: Infinity };
  const settings = lane.setup.lane.state === "active" ? lane.setup.settings : undefined;
  const sending: Send | Wait = settings ? nextSend(lane, settings, now) : { do: "wait", until: Infinity };
  if (sending.do === "send") return sending;
  const statement = lane.statement === "none" && nextStatement(lane, settings, now);
  if (statement) return statement;

  const readTimes = [lane.nextRetryAt];
  if (lane.unread.ordinary || now >= lane.nextRetryAt) {
    readTimes.push(heldUntil(lane.breaker), lane.blockedUntil, lane.nextSlotAt);
  }
  return { do: "wait", until: Math.min(sending.until, ...readTimes.filter((time) => time > now)) };
}

function nextSend(lane: Lane, settings: LaneSettings, now: number): Send | Wait {
  const held = isHeld(lane.breaker, now);
  for (const kind of KINDS) {
    const queue = lane.ready[kind];
    if (queue.length === 0 || mustSettleFirst(lane) || !hasSlot(lane, settings, kind, now)) continue;
    if (now < notBefore(lane, kind)) return { do: "wait", until: notBefore(lane, kind) };
    const chosen = held || kind === "priority" ? queue.slice(0, 1) : chooseBatch(queue, settings, now);
    if ("until" in chosen) return { do: "wait", until: chosen.until };

    const send: Send = { do: "send", kind, held, settings, group: [], expired: [] };
    for (const ready of chosen) send[isExpired(ready.delivery, ready.target, now) ? "expired" : "group"].push(ready);
    return send;
  }
  return { do: "wait", until: Infinity };
}

function nextStatement(lane: Lane, settings: LaneSettings | undefined, now: number): Statement | undefined {
  // A failure that is not yet written would be missed, and keep its long wait.
  if (lane.bringForward) return lane.unsettled > 0 ? undefined : { do: "bringForward", which: lane.bringForward };
  const read = nextRead(lane, settings, now);
  return read ?? (lane.review && !mustSettleFirst(lane) ? { do: "review", review: lane.review } : undefined);
}

/** Whether the lane is held up until its verdicts are written. Under `drop_newest` they count as backlog till then. */
export function waitsForSettling(lane: Lane): boolean {
  const { max_backlog, overflow } = lane.setup.settings ?? {};
  return mustSettleFirst(lane) || !!lane.bringForward || (max_backlog !== undefined && overflow === "drop_newest");
}
