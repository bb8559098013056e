// A large event takes memory, and Liquid takes time, of a process that all lanes share. Such requests go in turns.
import { perContext } from "@/lib/base/context";
import { memoize } from "@/lib/base/memoize";
import type { EffectiveTarget } from "@/lib/config/fields";
import { FORMATS } from "@/lib/payload/formats";
import type { Rank, Ready } from "@/lib/policy/lane/delivery";

const MIB = 1024 * 1024;

/** The characters of request bodies in flight at which a pool starts no more. No pool can crowd out another. */
const POOLS = { priority: 8 * MIB, largePriority: 16 * MIB, ordinary: 16 * MIB, large: 48 * MIB };

/** Work that takes longer is slow. Half as long a rest follows it, in which no other slow work begins. */
const QUICK_MS = 5;
/** After this much work of any kind, the process first sees to its sockets and timers. */
const SLICE_MS = 20;
/** For each millisecond that its last turn took, a lane lets those pass who ask up to this many later. */
const HANDICAP = 50;

export interface Need {
  pool: keyof typeof POOLS;
  /** Whether an event has to be read. A pool reads one at a time, as the size of its body is not yet known. */
  loads: boolean;
  priority: boolean;
}

export interface Turn {
  /** Runs the work that takes the processor. The event has been read by then. */
  timed<Result>(work: () => Result): Result;
  /** Counts a body against the pool, until the turn ends. */
  carries(size: number): void;
  end(): void;
}

/** One who takes turns, and what its last ones cost. */
export class Seat {
  workMs?: number;
  turnMs = 1000;
  askedAt?: number;

  /** `wake` asks again. */
  constructor(public wake: () => void = () => {}) {}
}

class Turns {
  readonly #inFlight = { priority: 0, largePriority: 0, ordinary: 0, large: 0 };
  readonly #loading = new Set<Need["pool"]>();
  readonly #waiting = new Map<Seat, Need>();
  #woken?: Seat;
  #sliceMs = 0;
  #restUntil = 0;
  #wakesSoon = false;
  #restTimer?: NodeJS.Timeout;

  /** Whether a turn may begin now. If not, the seat is woken when one may. */
  admits(seat: Seat, need: Need): boolean {
    this.#waiting.delete(seat);
    const isNext = this.#woken === seat || ![...this.#waiting.values()].some(({ pool }) => pool === need.pool);
    if (isNext && this.#isFree(seat, need)) return true;
    seat.askedAt ??= performance.now();
    this.#waiting.set(seat, need);
    this.#wakeSoon();
    return false;
  }

  begin(seat: Seat, { pool, loads }: Need): Turn {
    const began = performance.now();
    let isLoading = loads;
    let size = 0;
    seat.askedAt = undefined;
    if (loads) this.#loading.add(pool);
    const loaded = (): void => {
      if (isLoading) this.#loading.delete(pool);
      isLoading = false;
      this.#wakeSoon();
    };
    return {
      timed: (work) => {
        const before = performance.now();
        try {
          return work();
        } finally {
          this.#worked(seat, performance.now() - before);
          loaded();
        }
      },
      carries: (more) => {
        size += more;
        this.#inFlight[pool] += more;
      },
      end: () => {
        seat.turnMs = performance.now() - began;
        this.#inFlight[pool] -= size;
        loaded();
      },
    };
  }

  wait(seat: Seat, need: Need): Promise<Turn> {
    return new Promise((resolve) => {
      seat.wake = () => this.admits(seat, need) && resolve(this.begin(seat, need));
      seat.wake();
    });
  }

  /** Work that has not been seen yet counts as slow, but a priority event gets the benefit of the doubt. */
  #isFree({ workMs }: Seat, { pool, loads, priority }: Need): boolean {
    if (this.#sliceMs >= SLICE_MS || this.#inFlight[pool] >= POOLS[pool] || (loads && this.#loading.has(pool)))
      return false;
    return (workMs === undefined ? priority : workMs <= QUICK_MS) || performance.now() >= this.#restUntil;
  }

  #worked(seat: Seat, tookMs: number): void {
    this.#sliceMs += tookMs;
    // The estimate only halves with each quick event, since a lane that was slow is likely to be slow again.
    seat.workMs = Math.max(tookMs, (seat.workMs ?? 0) / 2);
    if (seat.workMs > QUICK_MS) this.#restUntil = Math.max(this.#restUntil, performance.now() + seat.workMs / 2);
  }

  #wakeSoon(): void {
    if (this.#wakesSoon) return;
    this.#wakesSoon = true;
    setImmediate(() => this.#wake());
  }

  #wake(): void {
    this.#wakesSoon = false;
    this.#sliceMs = 0;
    const resting = performance.now() < this.#restUntil;
    const place = ({ askedAt = 0, turnMs }: Seat): number => askedAt + HANDICAP * turnMs;
    const line = [...this.#waiting].sort(([a, x], [b, y]) => +y.priority - +x.priority || place(a) - place(b));
    for (const [seat, need] of line) {
      if (!this.#isFree(seat, need)) continue;
      this.#waiting.delete(seat);
      this.#woken = seat;
      seat.wake();
      this.#woken = undefined;
    }
    clearTimeout(this.#restTimer);
    if (!resting || this.#waiting.size === 0) return;
    this.#restTimer = setTimeout(() => this.#wakeSoon(), Math.max(1, this.#restUntil - performance.now()));
  }
}

export const turnsOf = perContext(() => new Turns());

const LARGE_BYTES = 1024 * 1024;

const addressHasLiquid = ({ url, headers }: EffectiveTarget): boolean =>
  url.includes("{") || Object.values(headers).some((value) => value.includes("{"));

const hasLiquid = memoize((target: EffectiveTarget): boolean => !!target.template || addressHasLiquid(target));

/** What a request takes of the worker. Nothing for most: their events are small, and their targets have no Liquid. */
export function needOf(group: Ready[], rank: Rank): Need | undefined {
  const { target } = group[0] as Ready;
  const loads = group.some(({ delivery }) => !delivery.event);
  if (!loads && !hasLiquid(target)) return undefined;
  const priority = rank !== "ordinary";
  // A message is short, however large its event is.
  const isLarge =
    FORMATS[target.format].sends !== "message" && group.some(({ delivery }) => delivery.bytes > LARGE_BYTES);
  if (priority) return { loads, priority, pool: isLarge ? "largePriority" : "priority" };
  return { loads, priority, pool: isLarge ? "large" : "ordinary" };
}

/** What it takes to read an event for its words alone. */
export function needToWord(target: EffectiveTarget, loads: boolean, priority: boolean): Need | undefined {
  return loads || addressHasLiquid(target) ? { loads, priority, pool: priority ? "priority" : "ordinary" } : undefined;
}
