import fc from "fast-check";
import { expect, test } from "vitest";
import { standaloneTarget } from "@/lib/config/fields";
import { messageFor } from "@/lib/payload/messages/message";
import { memoryUnder, noteHolding, remember } from "@/lib/policy/summaries/memory";
import { outgoing } from "@/lib/policy/summaries/outgoing";
import { addToPile, Pile } from "@/lib/policy/summaries/pile";
import { planPile } from "@/lib/policy/summaries/plan";
import { isQuiet, quietEnd } from "@/lib/policy/summaries/quiet-hours";

const START = Date.parse("2026-06-01T21:50Z");
const SUBJECT = { pair: null, account: null };

/** Plays `[seconds later, level, alert, title]` through the rules, until nothing waits. Gives the messages. */
function play(arrivals, fields = {}) {
  const target = standaloneTarget({ name: "p", url: "", events: [], format: "ntfy", collapse_seconds: 300, ...fields });
  const memory = memoryUnder(target);
  const waiting = new Map();
  const sent = [];
  let now = START;

  function round(urgent) {
    const pile = new Pile(urgent, !urgent && isQuiet(target, now));
    for (const row of waiting.values()) {
      if (row.due > now || row.urgent !== urgent) continue;
      const words = { whole: row.message, message: () => row.message, address: "" };
      addToPile(pile, { delivery: row, target }, row.event, words);
    }
    if (pile.groups.size === 0) return;
    const { parcels, holds, recall } = planPile(pile, memory, target, now, quietEnd(target, now));
    noteHolding(
      memory,
      holds.map(({ group }) => group),
      recall,
    );
    for (const row of recall.length > 0 ? waiting.values() : []) {
      if (row.due > now && recall.includes(row.about)) Object.assign(row, { due: now, held: "recalled" });
    }
    for (const { group, reason, until } of holds) {
      expect(until).toBeGreaterThan(now);
      for (const seq of group.members)
        Object.assign(waiting.get(seq), { due: until, held: reason, about: group.about });
    }
    const told = { ...memory.told };
    for (const parcel of parcels) {
      const { lead, others, summary } = outgoing(parcel, told);
      const rows = [...others, lead.delivery.event_seq].map((seq) => waiting.get(seq));
      for (const row of rows) waiting.delete(row.event_seq);
      sent.push({ at: now, rows, summary, ...(summary?.message ?? lead.delivery.message) });
      remember(memory, target, urgent, parcel, now);
    }
  }

  let next = Infinity;
  function runUntil(end) {
    while (next <= end && next < Infinity) {
      now = Math.max(now, next);
      for (const urgent of [true, false]) round(urgent);
      next = Infinity;
      for (const { due } of waiting.values()) next = Math.min(next, due);
    }
  }

  let at = START;
  for (const [index, [seconds, level, alert, title = level]] of arrivals.entries()) {
    at += seconds * 1000;
    if (seconds > 0) runUntil(at - 1);
    const texts = { source: `{"alert":"${alert}"}`, scope: "{}", data: "{}", occurred_at: new Date(at).toISOString() };
    const event = { type: "kuma.state", level, title: `${alert} ${title}`, message: `Text of ${title}.`, ...texts };
    const row = { event_seq: index + 1, type: event.type, subject: SUBJECT, urgent: level === "urgent" };
    waiting.set(index + 1, { ...row, event, message: messageFor(event), level, alert, due: at, came: at });
    next = Math.min(next, at);
  }
  runUntil(Infinity);
  return sent;
}

const arrival = fc.tuple(
  fc.constantFrom(0, 0, 0, 1, 1, 20, 400),
  fc.constantFrom("urgent", "problem", "problem", "good", "good", "info"),
  fc.nat(2),
  fc.nat(2),
);
const NIGHT = { quiet_hours: { from: "22:00", to: "22:30" }, time_zone: "UTC" };
const settings = fc.constantFrom({}, { messages_per_minute: 2 }, NIGHT, { ...NIGHT, collapse_seconds: 0 });

function always(check) {
  const arrivals = fc.array(arrival, { minLength: 5, maxLength: 80, size: "max" });
  const named = (list) => list.map(([seconds, level, alert, n]) => [seconds, level, alert, `${level} ${n}`]);
  const property = fc.property(arrivals, settings, (list, fields) =>
    check(play(named(list), fields), named(list), fields),
  );
  fc.assert(property, { seed: 12, numRuns: 150 });
}

test("every delivery is in exactly one request, and none but urgent ones go in quiet hours", () =>
  always((sent, arrivals, fields) => {
    const seqs = sent.flatMap(({ rows }) => rows.map(({ event_seq }) => event_seq));
    expect(seqs.sort((a, b) => a - b)).toEqual(arrivals.map((_, index) => index + 1));
    expect(sent.filter(({ at, level }) => level !== "urgent" && isQuiet(fields, at))).toEqual([]);
  }));

test("no urgent message waits for a lesser one: within its own budget, a new one goes at once", () =>
  always((sent, _, { messages_per_minute = 10 }) => {
    const urgent = sent.flatMap(({ at, rows }) => rows.filter((row) => row.urgent).map((row) => ({ ...row, at })));
    const firsts = urgent.sort((a, b) => a.event_seq - b.event_seq).slice(0, messages_per_minute / 2);
    const isNew = (row) => firsts.find(({ event }) => event.title === row.event.title) === row;
    expect(firsts.filter((row) => isNew(row) && row.at > row.came)).toEqual([]);
  }));

test("the last message about an alert shows its latest state", () =>
  always((sent) => {
    for (const alert of [0, 1, 2]) {
      const isNews = (row) => row.alert === alert && row.level !== "info";
      const newest = sent.flatMap(({ rows }) => rows.filter(isNews)).sort((a, b) => b.event_seq - a.event_seq)[0];
      const last = sent.findLast(({ rows }) => rows.some(isNews));
      const isOpposite = (row) => isNews(row) && (row.level === "good") !== (newest.level === "good");
      if (last?.rows.some(isOpposite))
        expect(last.body).toContain(`Now: ${alert} ${newest.level === "good" ? "good" : ""}`);
      if (last && newest.level !== "good") expect(last.body).not.toContain(`Now: ${alert} good`);
    }
  }));

test.each([
  ["one repeat", 30, () => ["problem", 1]],
  ["eight repeats", 15, (n) => ["problem", n % 8]],
  ["different messages", 5, (n) => ["problem", 1, n]],
  ["different urgent messages", 5, (n) => ["urgent", 1, n]],
  ["flapping", 20, (n) => [n % 2 ? "good" : "problem", 1]],
])("a whole day of %s is under 100 messages, at most an hour apart", (_, seconds, make) => {
  const sent = play(Array.from({ length: 86_400 / seconds }, (_, n) => [seconds, ...make(n)]));
  expect(sent.length).toBeLessThan(100);
  expect(Math.max(...sent.slice(1).map(({ at }, index) => at - sent[index].at))).toBeLessThanOrEqual(3_600_000);
});

test("what is past the budget goes within a minute as one digest, worst first", () => {
  const sent = play(Array.from({ length: 14 }, (_, n) => [1, n === 13 ? "problem" : "info", n, "news"]));
  expect(sent).toHaveLength(11);
  expect(sent[10]).toMatchObject({ at: START + 61_000, level: "problem", title: "4 messages: 13 news, and more" });
});

test("urgent messages keep their text in a digest", () => {
  const sent = play(Array.from({ length: 80 }, (_, n) => [0, "urgent", n, `trouble ${n}`]));
  expect(
    sent
      .map(({ body }) => body)
      .join()
      .match(/Text of trouble \d+\./g),
  ).toHaveLength(80);
  expect(sent.filter(({ at, body }) => at > START || body.length > 4000)).toEqual([]);
});

test("a pile keeps a bounded number of groups", () => {
  const [digest, ...more] = play(Array.from({ length: 5000 }, (_, n) => [0, "info", 1, n]));
  expect([digest.summary.count, digest.summary.titles.length, more]).toEqual([5000, 301, []]);
});

test.each([
  ["2026-03-28T22:00Z", "07:00", undefined, "2026-03-29T05:00Z"],
  ["2026-10-24T22:00Z", "07:00", undefined, "2026-10-25T06:00Z"],
  ["2026-03-28T22:00Z", "02:30", undefined, "2026-03-29T01:00Z"],
  ["2026-06-06T03:00Z", "07:00", ["fri"], "2026-06-06T05:00Z"],
  ["2026-06-06T03:00Z", "07:00", ["sat"], "2026-06-06T03:00Z"],
])("at %s in Berlin, quiet hours from 22:00 to %s on %j end at %s", (now, to, days, end) => {
  const night = { quiet_hours: { from: "22:00", to, days }, time_zone: "Europe/Berlin" };
  expect(quietEnd(night, Date.parse(now))).toBe(Date.parse(end));
});
