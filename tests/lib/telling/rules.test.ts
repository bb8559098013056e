// The five rules of what a person is told, checked after every message against a plain model.
import fc from "fast-check";
import { expect, test } from "vitest";
import { down, MINUTE, tellingWorld, up } from "./world";

const NAMES = ["a", "b", "c", "d", "e"];
const NIGHT = { from: "00:00", to: "23:00" };
const ANSWERS = ["ok", "ok", "ok", "refused", "unanswered", "crash"];
const EDITS = [
  {},
  { quiet_hours: NIGHT },
  { collapse_seconds: 0 },
  { messages_per_minute: 2 },
  { collapse_seconds: 20 },
];

const name = fc.constantFrom(...NAMES);
const news = fc.tuple(name, fc.constantFrom("problem", "problem", "urgent", "good", "good"));
const happening = fc.oneof(
  { weight: 8, arbitrary: fc.record({ post: fc.array(news, { minLength: 1, maxLength: 3 }) }) },
  { weight: 4, arbitrary: fc.record({ pass: fc.constantFrom(10, 6000, MINUTE, 6 * MINUTE) }) },
  fc.record({ chatter: fc.nat(3) }),
  fc.record({ answers: fc.array(fc.constantFrom(...ANSWERS), { maxLength: 6 }) }),
  fc.record({ edit: fc.constantFrom(...EDITS) }),
  fc.record({ mute: name }),
  fc.record({ acknowledge: name }),
  fc.constant({ remind: true }),
);
const history = fc.array(happening, { minLength: 20, maxLength: 70, size: "max" });

/** What a message says of each monitor, in the order in which it says it. */
function claimsOf({ title, body, level }) {
  if (!/^(Open|Over):\n/.test(body)) {
    const [, monitor] = /\b([a-e]) is (?:up|down)$/.exec(title) ?? [];
    return monitor ? [{ monitor, open: level === "problem" || level === "urgent" }] : [];
  }
  return body.split("\n\n").flatMap((section) => {
    if (section.startsWith("Also:")) return [];
    return [...section.matchAll(/^• ([a-e]) is/gm)].map(([, monitor]) => ({
      monitor,
      open: section.startsWith("Open:"),
    }));
  });
}

/** `check` has `message`, for each attempt, `step`, after each happening, and `end`, once all has gone well for two days. */
function always(check, fields = {}) {
  let attempts = 0;
  const property = fc.property(history, (happenings) => {
    const world = tellingWorld({ min_level: "quiet", ...fields });
    // `level` is how each monitor stands, and `belief` what the last message that arrived said of it.
    const model = {
      level: {},
      belief: {},
      toldAt: {},
      since: {},
      words: new Map(),
      edit: {},
      answers: [],
      reminded: new Set(),
    };
    world.service = (message) => {
      attempts++;
      const claims = claimsOf(message);
      check.message?.(message, claims, model, world);
      const answer = model.answers.shift() ?? "ok";
      model.failedAt = answer === "ok" ? model.failedAt : world.now;
      for (const { monitor, open } of answer === "refused" ? [] : claims) {
        model.belief[monitor] = open && model.level[monitor];
        model.toldAt[monitor] = answer === "ok" ? world.now : undefined;
      }
      return answer;
    };
    for (const { post, pass = 0, chatter, answers, edit, mute, acknowledge, remind } of happenings) {
      if (post) world.post(...post.map(([monitor, level]) => (level === "good" ? up(monitor) : down(monitor, level))));
      for (const [monitor, level] of post ?? []) {
        if (model.level[monitor] !== (level !== "good" && level)) model.since[monitor] = world.now;
        model.level[monitor] = level !== "good" && level;
      }
      if (chatter !== undefined) world.post({ type: "site.deployed", title: `Deployed ${chatter}` });
      if (answers) model.answers = [...answers];
      if (edit) world.edit(Object.assign(model, { edit }).edit);
      if (mute) world.mutes.push({ text: mute, until: world.now + 2 * MINUTE });
      if (acknowledge && world.rowOf(acknowledge)) world.rowOf(acknowledge).acknowledged_at = world.now;
      if (remind) world.remind();
      world.pass(pass);
      check.step?.(model, world);
    }
    model.answers = [];
    world.pass(48 * 60 * MINUTE);
    expect(world.waiting).toEqual([]);
    check.end?.(model, world);
  });
  fc.assert(property, { seed: 23, numRuns: 60 });
  expect(attempts).toBeGreaterThan(250);
}

const isMuted = (monitor, { mutes, now }, within = 0) =>
  mutes.some(({ text, until }) => text === monitor && until > now - within);

test("true: a message says how things stand, has the title and level of its worst problem, and an id for its words", () =>
  always({
    message({ id, title, body, level }, claims, model) {
      for (const { monitor, open } of claims) expect([monitor, open]).toEqual([monitor, !!model.level[monitor]]);
      const open = claims.filter((claim) => claim.open).map(({ monitor }) => monitor);
      const worst = open.some((monitor) => model.level[monitor] === "urgent") ? "urgent" : "problem";
      if (open.length > 0) expect([level, title]).toEqual([worst, expect.stringContaining(`${open[0]} is down`)]);
      else if (claims.length > 0) expect(level).toBe("good");
      else expect(["info", "good"]).toContain(level);
      expect(model.words.get(id) ?? title + body).toBe(title + body);
      model.words.set(id, title + body);
    },
  }));

test("prompt: an urgent problem is told at once, or within a minute in a storm of its sender's", () =>
  always({
    step(model, world) {
      if (world.now - (model.failedAt ?? 0) <= 5000) return;
      const urgent = world.messages.filter(({ level, at }) => level === "urgent" && at > world.now - 11 * MINUTE);
      for (const monitor of NAMES) {
        if (model.level[monitor] !== "urgent" || model.belief[monitor] === "urgent" || isMuted(monitor, world, MINUTE))
          continue;
        expect(urgent.length).toBeGreaterThanOrEqual(2);
        expect(world.now - Math.max(model.since[monitor], model.failedAt ?? 0)).toBeLessThanOrEqual(MINUTE);
      }
    },
  }));

test("calm: within a window, only a change or a reminder is told", () =>
  always({
    message({ body }, claims, { belief, level, toldAt, edit, failedAt = 0 }, { now, waiting }) {
      const windowMs = (edit.collapse_seconds ?? 300) * 1000;
      const isRepeat = ({ monitor, open }) =>
        open &&
        belief[monitor] &&
        (belief[monitor] === "urgent" || level[monitor] !== "urgent") &&
        now < toldAt[monitor] + windowMs;
      const isExcused = body.startsWith("Still open") || waiting.some(({ delivery }) => delivery.reminder);
      // After a failed attempt the lane cannot know what the person believes.
      if (!isExcused && now - failedAt > windowMs && claims.length > 0) expect(claims.every(isRepeat)).toBe(false);
    },
  }));

test("finished: in the end the person believes what is so, of every monitor", () =>
  always({
    end({ belief, level }) {
      for (const monitor of NAMES) expect([monitor, !!belief[monitor]]).toEqual([monitor, !!level[monitor]]);
    },
  }));

test("whole: a summary has what is open first, worst first and each with its text, and then what is over", () =>
  always({
    message({ body }, claims, { level }) {
      const places = claims.map(({ monitor }) => ["urgent", "problem", false].indexOf(level[monitor] ?? false));
      expect(places).toEqual(places.toSorted());
      for (const { monitor, open } of claims) if (open) expect(body).toContain(`${monitor} broke.`);
    },
  }));

test("nothing of a muted monitor is told", () =>
  always({
    message: (_, claims, __, world) => expect(claims.filter(({ monitor }) => isMuted(monitor, world))).toEqual([]),
  }));

test("a target with a delay first hears only of what has lasted unacknowledged, and of every such end", () =>
  always(
    {
      message(_, claims, { belief, failedAt }, world) {
        for (const { monitor, open } of claims) {
          if (belief[monitor] || failedAt) continue;
          const { opened_at, acknowledged_at } = world.rowOf(monitor);
          expect([open, acknowledged_at, world.now - opened_at >= 2 * MINUTE]).toEqual([true, null, true]);
        }
      },
      end({ belief, level }) {
        for (const monitor of NAMES) if (belief[monitor]) expect(level[monitor]).toBeTruthy();
      },
    },
    { delay_seconds: 120 },
  ));
