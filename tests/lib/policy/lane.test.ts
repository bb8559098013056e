import fc from "fast-check";
import { expect, test } from "vitest";
import { isResting } from "@/lib/policy/breaker";
import { nextAction } from "@/lib/policy/lane/next";
import { laneWorld } from "./lane-world";

const settings = fc.record(
  {
    concurrency: fc.integer({ min: 1, max: 4 }),
    ordered: fc.boolean(),
    breaker_threshold: fc.nat(3),
    max_age_seconds: fc.constantFrom(4, 1e6),
    rate_limit_per_second: fc.constantFrom(0.5, 20),
    // An ordered lane reads ahead in any format, and this one has a pace.
    paced: fc.boolean(),
    max_backlog: fc.constant(1000),
    batch: fc.constant({ max_events: 3, max_wait_seconds: 2 }),
  },
  { requiredKeys: ["concurrency", "ordered", "breaker_threshold"] },
);
const OFTEN = ["queue", "answer", "answer", "endStatement", "settle", "catchUp", "catchUp", "pass"];
const happening = fc.constantFrom(...OFTEN, ...OFTEN, "poll", "disturb", "lease");
const history = fc.array(fc.tuple(happening, fc.nat(50)), { minLength: 40, maxLength: 150, size: "max" });

/** Plays random histories, and then lets everything go well. `rule(fields)` gives the check of each action. */
function always(rule) {
  let sent = 0;
  const property = fc.property(settings, history, ({ paced, ...given }, happenings) => {
    const fields = paced && given.ordered && !given.batch ? { ...given, format: "slack" } : given;
    const check = rule(fields);
    const world = laneWorld(fields, (action, seen) => {
      sent += Number(action.do === "send");
      check(action, seen);
    });
    for (const [what, n] of happenings) world.happen(what, n);
    for (const what of ["lease", "poll"]) world.happen(what);
    // No further poll comes, so the lane has to wake by itself.
    for (let round = 0; round < 10_000 && world.rows.size > 0; round++) {
      for (const what of ["endStatement", "answer", "settle"]) world.happen(what);
      if (isQuiet(world) && world.wakeAt < Infinity) world.happen("pass", 1000);
    }
    expect([...world.rows.keys()]).toEqual([]);
  });
  fc.assert(property, { seed: 11, numRuns: 100, unbiased: true });
  expect(sent).toBeGreaterThan(1000);
}

const isQuiet = ({ requests, statements, lane }) =>
  requests.length + statements.length + lane.flight.verdicts.length === 0;
const isRequest = (action) => action.do === "send" && action.group.length > 0;
const eventsOf = (send) => send.group.map(({ delivery }) => delivery.event_seq);

test("concurrency is kept, with a further slot each for urgent and other priority events, and no delivery is in flight twice", () =>
  always(({ concurrency }) => (action, { requests, rows }) => {
    if (!isRequest(action)) return;
    expect(requests.length).toBeLessThanOrEqual(concurrency + Number(action.rank === "urgent"));
    expect(requests.filter(({ rank }) => rank === action.rank).length).toBeLessThan(concurrency);
    expect(eventsOf(action).filter((seq) => !rows.has(seq) || requests.flatMap(eventsOf).includes(seq))).toEqual([]);
  }));

test("the rate is kept over every stretch of time, to within the 2 ms that a late timer may make up", () =>
  always(({ rate_limit_per_second: rate = Infinity }) => {
    const starts = [];
    return (action, { moment: { now } }) => {
      if (!isRequest(action)) return;
      expect(starts.filter((at, before) => now - at + 2 < ((before + 1) * 1000) / rate)).toEqual([]);
      starts.unshift(now);
    };
  }));

test("nothing begins without a lease or while results cannot be written, and one statement runs at a time", () =>
  always(() => (action, { moment, statements }) => {
    if (action.do !== "wait") expect(moment).toMatchObject({ leased: true, canSettle: true });
    expect(statements.length).toBeLessThanOrEqual(1);
  }));

test("a resting lane obeys Retry-After, tries one priority event per probe interval, and probes when that is due", () =>
  always(() => {
    let triedAt = 0;
    return (
      action,
      {
        lane: {
          throttle: { breaker },
        },
        moment: { now },
        requests,
        askedUntil,
      },
    ) => {
      if (!isRequest(action) || !(breaker.next_probe_at || now < askedUntil)) return;
      expect(action.group).toHaveLength(1);
      expect(now).toBeGreaterThanOrEqual(askedUntil);
      expect(now).toBeGreaterThanOrEqual(action.rank === "ordinary" ? breaker.next_probe_at : triedAt + 10_000);
      expect(requests.filter(({ rank }) => rank === action.rank)).toEqual([]);
      if (action.rank !== "ordinary") triedAt = now;
    };
  }));

test("no urgent delivery that has been read waits for a lesser one", () =>
  always(() => (action, { lane, requests }) => {
    if (
      lane.line.ready.urgent.length === 0 ||
      lane.throttle.breaker.next_probe_at ||
      requests.some(({ rank }) => rank === "urgent")
    )
      return;
    if (action.do === "send") expect(action.rank).toBe("urgent");
  }));

test("an ordered lane has one request in flight, for its oldest deliveries that have not ended", () =>
  always(({ ordered }) => (action, { requests, rows, lane }) => {
    if (!ordered || !isRequest(action)) return;
    const ended = [
      ...lane.flight.verdicts.filter(({ state }) => state !== "retrying"),
      ...action.expired.map((r) => r.delivery),
    ];
    const open = [...rows.keys()].filter((seq) => !ended.some(({ event_seq }) => event_seq === seq));
    expect(requests).toEqual([]);
    expect(eventsOf(action)).toEqual(open.slice(0, action.group.length));
  }));

test("a lane never sleeps while something could go", () =>
  always(({ ordered, batch, format, rate_limit_per_second: rate }) => (action, world) => {
    if (action.do !== "wait") return;
    const { lane, moment, rows } = world;
    expect(action.until).toBeGreaterThan(moment.now);
    expect(nextAction(lane, { ...moment, now: Math.min(action.until - 0.5, 1e12) }).do).toBe("wait");

    const mayWork = moment.leased && moment.canSettle && lane.statement !== "failed";
    if (!mayWork || !isQuiet(world) || batch || rate || format || isResting(lane.throttle.breaker, moment.now)) return;
    const candidates = [...rows.values()].slice(0, ordered ? 1 : undefined);
    expect(candidates.filter(({ due_at }) => due_at <= moment.now)).toEqual([]);
  }));

test("each request to a service with a pace has a pass of its own", () =>
  always(({ format, rate_limit_per_second: rate }) => {
    let requests = 0;
    return (action, { passes }) => {
      if (isRequest(action) && format && !rate) expect(++requests).toBeLessThanOrEqual(passes);
    };
  }));
