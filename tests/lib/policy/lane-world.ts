import { CLOSED } from "@/lib/policy/breaker";
import { Lane } from "@/lib/policy/lane/lane";
import { nextAction } from "@/lib/policy/lane/next";
import { START } from "@/lib/policy/lane/position";
import { setupOf } from "@/lib/policy/lane/setup";
import { verdictAfterAttempt } from "@/lib/policy/verdict";
import { configurationOf, target } from "@/tests/support/levels";

const ANSWERS = {
  ok: () => ({ delivered: true }),
  down: () => ({ retry: true, countsForBreaker: true }),
  refused: () => ({ retry: false, countsForBreaker: false }),
  busy: (now) => ({ retry: true, countsForBreaker: true, retryAfter: now + 3000 }),
  tooMany: () => ({ retry: true, countsForBreaker: true, status: 429 }),
};

/** One lane with a table, a receiver and a clock that the test moves. `watch` sees each action before it begins. */
export function laneWorld(fields, watch) {
  const entry = { id: 1, target_key: "global|bus", name: "bus", state: "active" };
  const routing = {
    version: 1,
    configuration: configurationOf({ global: { targets: [target({ retry_base_seconds: 1, ...fields })] } }),
    lanes: new Map([[entry.target_key, entry]]),
    lanesById: new Map([[1, entry]]),
    stops: new Map(),
  };
  const lane = new Lane(setupOf(routing, entry));
  const moment = { now: 1e6, leased: true, canSettle: true };
  const world = {
    lane,
    moment,
    rows: new Map(),
    requests: [],
    statements: [],
    wakeAt: Infinity,
    askedUntil: 0,
    passes: 0,
  };
  const { rows, requests, statements } = world;
  const isDue = (row) => row.due_at <= moment.now;
  const untaken = () => [...rows.values()].filter((row) => !lane.line.taken.has(row.event_seq));
  let [lastSeq, paceClearAt] = [0, 0];

  function select({ ordered, resting, ordinary, priority, urgent, from = START }) {
    const rankOf = (row) =>
      row.urgent ? "urgent" : row.priority && !(resting && row.retrying) ? "priority" : "ordinary";
    const isAhead = (row) =>
      row.retrying || (row.priority && !ordered)
        ? ordered || row.due_at >= from.due_at[rankOf(row)]
        : row.event_seq >= from.event_seq;
    const ahead = untaken().filter((row) => resting || isAhead(row));
    if (ordered) return ahead.slice(0, ordinary);
    const found = ahead.filter((row) => resting || isDue(row));
    return Object.entries({ urgent, priority, ordinary }).flatMap(([rank, most]) =>
      found.filter((row) => rankOf(row) === rank).slice(0, most),
    );
  }

  /** A statement sees the table as it was at its start. This gives the function that ends it. */
  function begin(action) {
    const waiting = untaken();
    if (action.do === "review") return () => lane.pageRead(action.review, waiting, null, moment.now);
    if (action.do === "askPace") {
      const { costMs, aheadMs } = action.claim;
      const waitMs = Math.max(0, paceClearAt - aheadMs - moment.now);
      if (waitMs === 0) paceClearAt = Math.max(paceClearAt, moment.now) + costMs;
      world.passes += Number(waitMs === 0);
      return () => lane.paceAnswered(action.rank, waitMs, moment.now);
    }
    if (action.do === "bringForward") {
      for (const row of waiting) rows.set(row.event_seq, { ...row, due_at: Math.min(row.due_at, moment.now) });
      return () => lane.broughtForward(action.which, false);
    }
    const later = [...rows.values()].filter((row) => !isDue(row)).map((row) => row.due_at);
    const reading = { config_version: 1, next_due_at: Math.min(...later), deliveries: select(action) };
    return () => {
      lane.owns(1);
      if (lane.throttle.breakerEpoch < 0) lane.breakerRead({ ...CLOSED, breaker_epoch: 0, last_attempt_at: null });
      lane.readEnded(action, reading);
    };
  }

  function step() {
    const action = nextAction(lane, moment);
    watch(action, world);
    if (action.do === "wait") {
      world.wakeAt = action.until;
      return;
    }
    if (action.do === "send") {
      lane.sendBegan(action, moment.now);
      if (action.group.length > 0) requests.push(action);
    } else {
      lane.statementBegan(action);
      statements.push(begin(action));
    }
    step();
  }

  const happenings = {
    queue(n) {
      const priority = n % 4 === 0;
      // Now and then a backlog, which the lane reads on from a position.
      for (let left = n === 49 ? 300 : 1 + (n % 3); left > 0; left--) {
        const counts = { event_seq: ++lastSeq, slot: 1, attempts: 0, attempts_at_replay: 0, replays: 0, bytes: 1 };
        const event = {
          type: "sync.failed",
          subject: { pair: null, account: null },
          priority,
          urgent: n % 8 === 0,
          history: [],
        };
        rows.set(lastSeq, { ...counts, ...event, due_at: moment.now, aged_from: moment.now });
      }
      lane.queued(priority);
    },
    answer(n) {
      const [send] = requests.splice(n % requests.length, 1);
      if (!send) return;
      const { now } = moment;
      const outcome = Object.values(ANSWERS)[n % 7]?.(now) ?? ANSWERS.ok();
      const attempt = { outcome, startedAt: now, endedAt: now, latencyMs: 0, free: send.resting, chance: 0 };
      world.askedUntil = outcome.retryAfter ?? world.askedUntil;
      const verdicts = send.group.map((ready) => verdictAfterAttempt(ready.delivery, ready.target, attempt));
      lane.sendEnded(send, verdicts, attempt, now);
    },
    endStatement(n) {
      const end = statements.pop();
      if (!end) return;
      const fails = n === 13;
      if (!fails) end();
      lane.statementEnded(fails);
    },
    settle() {
      const verdicts = lane.flight.report();
      for (const { event_seq, state, due_at, attempts } of verdicts) {
        const row = rows.get(event_seq);
        if (state !== "retrying") rows.delete(event_seq);
        else rows.set(event_seq, { ...row, retrying: true, due_at, attempts: attempts ?? row.attempts });
      }
      if (verdicts.length > 0) lane.settled(verdicts);
    },
    poll() {
      const [due, oldest_aged_from] = [[...rows.values()].filter(isDue), rows.values().next().value?.aged_from];
      const backlog = { due: due.length > 0, priority_due: due.some((row) => row.priority), oldest_aged_from };
      if (rows.size > 0) lane.polled({ ...backlog, breaker_epoch: 0 }, moment.now);
    },
    /** The database is quick for once. */
    catchUp() {
      for (const what of ["endStatement", "settle", "endStatement", "endStatement"]) happen(what);
    },
    pass: (n) => Object.assign(moment, { now: Math.min(moment.now + n * n, Math.ceil(world.wakeAt)) }),
    disturb: (n) => (n % 2 ? lane.readAgain() : lane.rowChanged()),
    lease: (n) => Object.assign(moment, { leased: n % 9 !== 1, canSettle: n % 9 !== 2 }),
  };

  /** `n` picks among the ways that it can happen. With 0, it goes well. */
  function happen(what, n = 0) {
    happenings[what](n);
    step();
  }
  return Object.assign(world, { happen });
}
