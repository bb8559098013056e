import { expect, test } from "vitest";
import { cronProblem, dueAfter, dueAfterEvent, graceOf, isOverdue, proposePeriod } from "@/lib/policy/watch";

const [HOUR, DAY] = [3600, 86_400];
const nightly = { cron: "30 2 * * *", time_zone: "Europe/Berlin" };
const after = (schedule, seen) => new Date(dueAfterEvent(schedule, Date.parse(seen))).toISOString().slice(0, 19);

test.each([
  ["in winter", "2027-01-10T01:31:00Z", "2027-01-11T01:30:00"],
  ["in summer", "2027-07-10T00:31:00Z", "2027-07-11T00:30:00"],
  ["when the clocks skip it", "2027-03-27T01:31:00Z", "2027-03-28T01:00:00"],
  ["after the clocks skipped it", "2027-03-28T01:00:02Z", "2027-03-29T00:30:00"],
  ["once when the clocks repeat it", "2027-10-31T00:30:02Z", "2027-11-01T01:30:00"],
  ["on the next day after a job whose clock is ahead", "2027-01-10T01:29:58Z", "2027-01-11T01:30:00"],
  ["on the same day after a run by hand", "2027-01-10T01:00:00Z", "2027-01-10T01:30:00"],
])("02:30 in Berlin is due %s", (_when, seen, due) => {
  expect(after(nightly, seen)).toBe(due);
});

test("a period is elapsed time, and an hourly cron runs in the repeated hour too", () => {
  expect(after({ every_seconds: DAY, time_zone: "Europe/Berlin" }, "2027-03-27T12:00:00Z")).toBe("2027-03-28T12:00:00");
  expect(after({ ...nightly, cron: "0 * * * *" }, "2027-10-31T00:00:01Z")).toBe("2027-10-31T01:00:00");
  expect(dueAfter({ every_seconds: 5 }, 1000)).toBe(6000);
});

test.each([
  [{ every_seconds: 600 }, 60],
  [{ every_seconds: 2 }, 1],
  [{ every_seconds: 7 * DAY }, HOUR],
  [{ every_seconds: 600, grace_seconds: 0 }, 0],
  [{ cron: "0 9,10 * * *" }, 360],
  [{ cron: "@yearly" }, HOUR],
])("the grace of %o is %i s", (schedule, grace) => {
  expect(graceOf(schedule)).toBe(grace);
});

test("the grace runs from the due time, and stands still while Tierhook is out of service", () => {
  const overdue = (outages, ...nows) => nows.map((now) => isOverdue({ every_seconds: 100 }, 100_000, outages, now));
  expect(overdue([[0, 99_000]], 109_999, 110_000)).toEqual([false, true]);
  expect(overdue([[0, 500_000]], 509_999, 510_000)).toEqual([false, true]);
  expect(overdue([[109_000, 500_000]], 500_999, 501_000)).toEqual([false, true]);
});

test.each([
  ["0 4 */2 * 1", "2027-01-11"],
  ["0 4 1-31/2 * 1", "2027-01-03"],
  ["0 4 13 * */5", "2027-06-13"],
  ["0 4 * * 1", "2027-01-04"],
])("both day fields of a cron must match if one begins with *: %s is due on %s", (cron, day) => {
  expect(after({ cron, time_zone: "UTC" }, "2027-01-02T00:00:00Z")).toBe(`${day}T04:00:00`);
});

test("a cron that cannot be kept is refused with its cause", () => {
  expect(["30 2 * * mon-fri", "@daily", "0 0 29 2 *"].map(cronProblem)).toEqual([undefined, undefined, undefined]);
  expect(cronProblem("61 * * * *")).toMatch(/^Invalid value for minute: 61\./);
  expect(cronProblem("0 0 30 2 *")).toBe("No date matches this.");
  for (const text of ["daily", "* * * * * *", "2027-01-01T00:00:00"]) expect(cronProblem(text)).toMatch(/^Write five/);
});

test.each([
  ["nothing", [], DAY],
  ["one burst", [1, 1, 2, 5], DAY],
  ["a nightly job of varying length", [DAY + 400, DAY - 300, DAY], DAY],
  ["a job every 5 minutes that sends three events", [1, 1, 299, 1, 1, 301, 2], 300],
  ["a weekly job that ran twice", [7 * DAY], 7 * DAY],
  ["events at random", [600, 40, 5 * HOUR, 900], 12 * HOUR],
])("the period proposed for %s", (_what, gaps, period) => {
  let time = 0;
  expect(proposePeriod([0, ...gaps.map((gap) => (time += gap * 1000))]).every_seconds).toBe(period);
});
