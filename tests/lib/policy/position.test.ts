import { expect, test } from "vitest";
import { drainAfter, positionOf } from "@/lib/policy/lane/position";

const NOW = 1_000_000;
const NONE = { urgent: [], priority: [], ordinary: [] };

/** Deliveries of the events from `first` on, each due at its number. */
const backlog = (first, count) =>
  Array.from({ length: count }, (_, n) => ({ event_seq: first + n, due_at: first + n }));

function read(lane, limits, found, now = NOW) {
  const asked = { now, urgent: 0, priority: 0, ordinary: 0, from: positionOf(lane.drain, now), ...limits };
  lane.drain = drainAfter(lane.drain, asked, { ...NONE, ...found });
  return positionOf(lane.drain, now);
}

test("each rank that is read moves on, and the others keep their place", () => {
  const lane = {};
  expect(read(lane, { ordinary: 64, urgent: 64 }, { ordinary: backlog(1, 64) })).toEqual({
    event_seq: 64,
    due_at: { ordinary: NOW - 30_000, urgent: NOW - 30_000, priority: 0 },
  });
  expect(read(lane, { priority: 64 }, { priority: backlog(500, 2) }, NOW + 1)).toEqual({
    event_seq: 64,
    due_at: { ordinary: NOW - 30_000, urgent: NOW - 30_000, priority: 499 },
  });
});

test("a lane has a position for as long as any rank drains", () => {
  const lane = {};
  expect(read(lane, { ordinary: 8 }, { ordinary: backlog(1, 8) })).toBeUndefined();
  read(lane, { ordinary: 64, priority: 64 }, { ordinary: backlog(1, 64), priority: backlog(100, 64) });
  expect(read(lane, { ordinary: 64 }, {})).toMatchObject({ due_at: { priority: 99 } });
  expect(read(lane, { priority: 64 }, { priority: backlog(200, 63) })).toBeUndefined();
});

test("it starts over after five seconds, also for the ranks that this read leaves out", () => {
  const lane = {};
  read(lane, { ordinary: 64 }, { ordinary: backlog(1, 64) });
  expect(read(lane, { ordinary: 64 }, { ordinary: backlog(65, 64) }, NOW + 4999)).toMatchObject({ event_seq: 128 });
  expect(read(lane, { urgent: 64 }, {}, NOW + 5000)).toMatchObject({ event_seq: 0, due_at: { ordinary: 0 } });
});

test("a resting lane, which does not read by due time, keeps no position", () => {
  expect(read({}, { urgent: 64, resting: true }, { urgent: backlog(1, 64) })).toBeUndefined();
});
