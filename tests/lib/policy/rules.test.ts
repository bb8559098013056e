import fc from "fast-check";
import { expect, test } from "vitest";
import { afterAttempt, CLOSED, isResting, restsUntil } from "@/lib/policy/breaker";
import { retryDueAt } from "@/lib/policy/verdict";
import { outcomeOf } from "@/lib/transport/http/outcome";

const NOW = Date.parse("2026-08-20T12:00:00Z");
const target = { format: "envelope", retry_on: "transient", retry_base_seconds: 5, retry_max_seconds: 21600 };
const answered = (status, retryAfter?) =>
  outcomeOf(
    { status, headers: retryAfter === undefined ? [] : ["Retry-After", retryAfter], body: [] },
    target,
    "",
    NOW,
  );

test("the wait doubles up to the cap, and gains up to a quarter", () => {
  const waits = (chance) => [1, 2, 3, 13, 14, 5000].map((n) => retryDueAt(n, target, { now: 0, chance }) / 1000);
  expect(waits(0)).toEqual([5, 10, 20, 20480, 21600, 21600]);
  expect(waits(1)).toEqual([6.25, 12.5, 25, 25600, 27000, 27000]);
});

test("Retry-After lengthens the wait, and never past the cap", () => {
  const cases = fc.tuple(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 1e9 }), fc.nat(100));
  fc.assert(
    fc.property(cases, ([retry, seconds, percent]) => {
      const { retryAfter } = answered(429, String(seconds));
      const wait = (retryDueAt(retry, target, { now: NOW, chance: percent / 100, retryAfter }) - NOW) / 1000;
      expect(wait).toBeGreaterThanOrEqual(Math.min(Math.max(seconds, 5 * 2 ** (retry - 1)), 21600));
      expect(wait).toBeLessThanOrEqual(21600);
    }),
    { seed: 1 },
  );
});

test.each([
  ["120", 120_000],
  [" 0.25 ", 250],
  ["Thu, 20 Aug 2026 12:01:00 GMT", 60_000],
  ["Thursday, 20-Aug-26 12:01:00 GMT", 60_000],
  ["Thu Aug 20 12:01:00 2026", 60_000],
  ["Thu, 20 Aug 2026 11:00:00 GMT", undefined],
  ["-5", undefined],
  ["soon 2099", undefined],
])("Retry-After: %s", (header, waitMs) => {
  expect(answered(503, header).retryAfter).toBe(waitMs && NOW + waitMs);
});

test("the breaker opens at its threshold, and its probes double up to five minutes", () => {
  const settings = { breaker_threshold: 10, breaker_probe_seconds: 10 };
  let breaker = CLOSED;
  const fail = (probe) => {
    breaker = afterAttempt(breaker, answered(503), settings, { now: NOW, probe, ownEvent: false });
    return isResting(breaker, NOW) ? (restsUntil(breaker) - NOW) / 1000 : 0;
  };
  expect(Array.from({ length: 10 }, () => fail(false))).toEqual([0, 0, 0, 0, 0, 0, 0, 0, 0, 10]);
  expect(fail(false)).toBe(10);
  expect(Array.from({ length: 6 }, () => fail(true))).toEqual([20, 40, 80, 160, 300, 300]);
  expect(afterAttempt(breaker, answered(200), settings, { now: NOW, probe: true, ownEvent: false })).toEqual(CLOSED);
});
