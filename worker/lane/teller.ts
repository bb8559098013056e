import { createHmac, hash } from "node:crypto";
import type { Sql } from "@/lib/base/db/sql";
import type { Routing } from "@/lib/config/routing";
import type { Subject } from "@/lib/events/scope";
import { pageLink } from "@/lib/payload/messages/message";
import { destinationOf } from "@/lib/policy/destination";
import type { Ready } from "@/lib/policy/lane/delivery";
import type { Lane, NextRequests } from "@/lib/policy/lane/lane";
import type { Read } from "@/lib/policy/lane/line";
import type { LaneSetup } from "@/lib/policy/lane/setup";
import { type Verdict, verdictUnsent } from "@/lib/policy/verdict";
import { eventIn, readEvent, subjectIn } from "@/lib/queue/read";
import {
  type LinkedEvent,
  type Listed,
  listWaiting,
  readLinkedEvents,
  readSituation,
  writeAhead,
} from "@/lib/queue/telling";
import type { Composed } from "@/lib/telling/compose";
import { type Said, type Sibling, saidBy, type Waiter } from "@/lib/telling/item";
import { planRound } from "@/lib/telling/round";
import type { Topic } from "@/lib/telling/topics";
import type { Services } from "./services";
import { needToWord, Seat, turnsOf } from "./turns";

/** How many deliveries of each sort a round looks at. That bounds its memory, and so the size of a summary. */
const MOST_LISTED = 50_000;
/** A lane that sums nothing up has a round for each delivery, so it looks at few. */
const FEW_LISTED = 200;
/** A round reads this many events that it does not know yet, a page at a time, so that an urgent one never waits long. */
const MOST_READ = 2000;
const PAGE = 250;
/** Of the events that are about no problem, only so many are looked at for repeats. More are a digest anyway. */
const MOST_EVENT_TOPICS = 1000;
/**
 * Each new event brings on a round, which looks at all that waits. So a lane rests after each: as long as the round took, and
 * this long for each delivery that is held. Otherwise a sender that repeats itself ten times a second would keep the worker busy.
 */
const REST_PER_HELD_MS = 0.2;
/** An urgent message must leave within 2 s. */
const LONGEST_REST_MS = 750;

/** `said` is null if the target's condition keeps the event from it, and absent if the delivery had no target to ask. */
type Known = { type: string; subject: Subject; bytes: number; said?: Said | null };

/** Reads the next requests of a lane that does not read ahead: it fetches what `planRound` needs, and carries out its plan. */
export class Teller {
  /** By `event_seq`. It only saves reading the events again, and holds for one version of the routing. */
  #known = new Map<number, Known>();
  #routing?: Routing;
  readonly #seat = new Seat();

  constructor(
    private readonly lane: Lane,
    private readonly services: Services,
    private readonly workerId: string,
    private readonly sql: Sql,
  ) {}

  /** Gives nothing when the lane is not this worker's. */
  async read(read: Read): Promise<NextRequests | undefined> {
    const { clock } = this.services;
    const { setup } = this.lane;
    const { sql } = this;
    const taken = new Set(this.lane.line.taken);
    const most = setup.sumsUp ? MOST_LISTED : FEW_LISTED;
    const found = await listWaiting(sql, setup.lane.id, this.workerId, most);
    if (!found) return undefined;
    const { listed: all, rewriting, ...row } = found;
    const listed = all ?? [];
    const nothing = { ...row, requests: [], verdicts: [], waiting: [], next_due_at: null, rest_until: 0 };
    if (row.config_version !== setup.routing.version) return nothing;

    const isWhole = await this.#learn(listed, setup);
    const { waiters, verdicts } = this.#resolve(listed, taken, setup);
    if (waiters.length === 0) return { ...nothing, verdicts, next_due_at: isWhole ? null : read.now };
    const delayed = waiters.filter(({ target }) => target.delay_seconds).map(({ delivery }) => delivery.event_seq);
    const stored = await readSituation(sql, setup.lane.id, topicsAmong(waiters), delayed);
    const siblings = new Map<number, Sibling[]>();
    for (const one of stored.siblings ?? []) siblings.set(one.event_seq, [...(siblings.get(one.event_seq) ?? []), one]);
    const situation = {
      now: clock.now(),
      routing: setup.routing,
      resting: read.resting,
      problems: new Map(stored.problems?.map((problem) => [problem.key, problem])),
      tellings: new Map(stored.tellings?.map((telling) => [telling.topic, telling])),
      budgets: stored.budgets ?? [],
      mutes: stored.mutes ?? [],
      siblings,
    };
    // A problem may have opened or closed since the list was read. Its event's hint brings on the next round.
    const isBehind = (key: string): boolean => {
      const seq = situation.problems.get(key)?.turn_seq;
      return !!seq && !this.#known.has(seq) && listed.length < most;
    };
    const { messages, ...round } = planRound(waiters, situation, {
      // A summary is to have all that waits. Only what is urgent goes before that is known.
      may: isWhole && !rewriting ? read : { urgent: read.urgent, priority: 0, ordinary: 0 },
      isBusy: ({ key, waiters: some }: Topic) =>
        isBehind(key) || some.some(({ delivery }) => taken.has(delivery.event_seq)),
    });
    const requests = [];
    for (const message of messages) requests.push({ rank: message.rank, group: await this.#prepare(message) });
    const now = clock.now();
    const restMs = now - read.now + listed.filter(({ held }) => held).length * REST_PER_HELD_MS;
    return {
      ...row,
      requests,
      verdicts: [...verdicts, ...round.verdicts],
      // While it is not whole, the next round comes by the time, or with the rewrite's hint.
      waiting: isWhole && !rewriting ? round.waiting : [],
      next_due_at: isWhole ? round.next_due_at : now,
      rest_until: now + Math.min(restMs, LONGEST_REST_MS),
    };
  }

  /** Reads the events that are new, and forgets those that have gone. False if some are left for the next round. */
  async #learn(listed: Listed[], setup: LaneSetup): Promise<boolean> {
    const before = this.#routing === setup.routing ? this.#known : undefined;
    this.#routing = setup.routing;
    this.#known = new Map();
    const unknown = new Map<number, Listed>();
    for (const delivery of listed) {
      const known = before?.get(delivery.event_seq);
      if (known?.said !== undefined) this.#known.set(delivery.event_seq, known);
      else unknown.set(delivery.event_seq, delivery);
    }
    const seqs = [...unknown.keys()].slice(0, MOST_READ);
    for (let from = 0; from < seqs.length; from += PAGE) {
      for (const row of await readLinkedEvents(this.sql, seqs.slice(from, from + PAGE))) {
        this.#known.set(row.seq, await this.#word(row, unknown.get(row.seq) as Listed, setup));
      }
    }
    return unknown.size <= MOST_READ;
  }

  async #word(row: LinkedEvent, listed: Listed, { routing, lane }: LaneSetup): Promise<Known> {
    const { ctx, clock, pathKey } = this.services;
    const known = { type: row.type, subject: subjectIn(row), bytes: row.bytes };
    const destination = destinationOf(routing, lane, { ...listed, ...known }, clock.now());
    if ("verdict" in destination) return known;
    const { target } = destination;
    const need = needToWord(target, row.data === null, listed.priority);
    const turn = need && (await turnsOf(ctx).wait(this.#seat, need));
    try {
      const event = eventIn(row) ?? (await readEvent(ctx.db.hot.sql, row.seq));
      const links = row.links.filter(({ key }) => key);
      const word = (): Said | undefined =>
        event &&
        saidBy({ ...event, subject: known.subject }, links, target, { configuration: routing.configuration, pathKey });
      return { ...known, said: (turn ? turn.timed(word) : word()) ?? null };
    } finally {
      turn?.end();
    }
  }

  /** The deliveries that can go to the target, oldest first, and verdicts on those that cannot. */
  #resolve(
    listed: Listed[],
    taken: Set<number>,
    { routing, lane }: LaneSetup,
  ): { waiters: Waiter[]; verdicts: Verdict[] } {
    const now = this.services.clock.now();
    const waiters: Waiter[] = [];
    const verdicts: Verdict[] = [];
    for (const one of listed) {
      const known = this.#known.get(one.event_seq);
      if (!known) continue;
      const { said, type, subject, bytes } = known;
      const delivery = Object.assign(one, { type, subject, bytes });
      const destination = destinationOf(routing, lane, delivery, now);
      if (said && "target" in destination) waiters.push({ delivery, said, target: destination.target });
      else if (taken.has(one.event_seq)) continue;
      else verdicts.push("verdict" in destination ? destination.verdict : verdictUnsent(delivery, "target_disabled"));
    }
    waiters.sort((a, b) => a.delivery.event_seq - b.delivery.event_seq || a.delivery.slot - b.delivery.slot);
    return { waiters, verdicts };
  }

  /** Gives the message its links, and stores what must be on record before it leaves. */
  async #prepare(composed: Composed): Promise<Ready[]> {
    const { keyring, settings } = this.services.ctx;
    const { waiters, about, named, tellings, budgets } = composed;
    const lane_id = this.lane.setup.lane.id;
    const publicUrl = settings.TIERHOOK_PUBLIC_URL;
    const { event_seq, slot, replays } = (waiters[0] as Waiter).delivery;
    // The same for each attempt at the same message, so that a service can tell a repeat.
    const token =
      publicUrl && Object.keys(named).length > 0
        ? createHmac("sha256", keyring.derive("acknowledge links"))
            .update(JSON.stringify([lane_id, event_seq, slot, replays, composed.title, named]))
            .digest("base64url")
            .slice(0, 24)
        : undefined;
    await writeAhead(this.sql, lane_id, composed, token ? hash("sha256", token, "base64url") : null);

    const link = {
      one: undefined,
      problems: publicUrl && `${publicUrl}/problems`,
      events: pageLink(publicUrl, "/deliveries", { target: String(lane_id) }),
    }[about];
    const inLane = (rows: object[]): object[] => rows.map((row) => ({ ...row, lane_id }));
    const message = {
      framing: { ...composed.framing, link, acknowledge: token && `${publicUrl}/ack/${token}` },
      note: waiters.some(({ delivery }) => delivery.reminder) ? "A reminder." : undefined,
      told: { tellings: inLane(tellings.map(({ told_at: _, ...telling }) => telling)), budgets: inLane(budgets) },
    };
    return waiters.map(({ delivery, target }) => ({ delivery, target, message }));
  }
}

function topicsAmong(waiters: Waiter[]): string[] {
  const [problems, events] = [new Set<string>(), new Set<string>()];
  for (const { said } of waiters) {
    if (said.sender) problems.add(said.topic);
    else if (events.size < MOST_EVENT_TOPICS) events.add(said.topic);
    for (const { key } of said.links) problems.add(key);
  }
  return [...problems, ...events];
}
