import { expect, test } from "vitest";
import { isQuiet, quietEnd } from "@/lib/telling/quiet-hours";
import { down, MINUTE, tellingWorld, up } from "./world";

const HOUR = 60 * MINUTE;
const UNTIL_ONE = { quiet_hours: { from: "11:00", to: "13:00" } };
const many = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const oneOff = (message, level = "problem") => ({ type: "nas.message", title: "NAS", message, level });

/** Each in a request of its own, a second apart. */
function oneAfterAnother(world, events) {
  for (const event of events) {
    world.post(event);
    world.pass(1000);
  }
}

test.each([
  ["stays down", 21, "problem", ["r is down", "r is up", "r is down", "9 more: r is down"]],
  ["is critical and ends resolved", 20, "urgent", ["r is down", "r is up", "r is down", "r is up"]],
])("a monitor that flaps and %s is four messages", (_, changes, level, titles) => {
  const world = tellingWorld();
  oneAfterAnother(
    world,
    many(changes, (n) => (n % 2 ? up("r") : down("r", level))),
  );
  world.pass(HOUR);
  expect(world.titles()).toEqual(titles);
});

test("down, up, down at night is one message in the morning, and says down", () => {
  const world = tellingWorld(UNTIL_ONE);
  oneAfterAnother(world, [down("r"), up("r"), down("r")]);
  world.pass(2 * HOUR);
  expect(world.messages).toMatchObject([
    { title: "2 times: r is down", level: "problem", at: Date.UTC(2026, 0, 5, 13) },
  ]);
});

test("of twenty monitors that went down while push was away, the one still down comes first", () => {
  const world = tellingWorld();
  world.service = () => "refused";
  oneAfterAnother(world, [...many(20, (n) => down(`m${n}`)), ...many(19, (n) => up(`m${n + 1}`))]);
  world.service = () => "ok";
  world.pass(HOUR);
  const first = world.messages.find(({ body }) => body.includes("m0 "));
  expect(first).toMatchObject({ title: "m0 is down", level: "problem" });
  expect(world.messages.map(({ title, body }) => title + body).join()).not.toMatch(/Open:\n• m[1-9]/);
  expect(world.ended).toEqual(Array(39).fill("delivered"));
});

test("the morning's digest names thirty problems with their text, before what is over and the rest", () => {
  const world = tellingWorld({ ...UNTIL_ONE, min_level: "quiet" });
  const deployed = { type: "site.deployed", title: "Website deployed", level: "good" };
  oneAfterAnother(world, [...many(30, (n) => oneOff(`Disk ${n} failed.\nMore.`)), down("r"), up("r"), deployed]);
  world.pass(2 * HOUR);
  const open = many(30, (n) => `• NAS\n  Disk ${29 - n} failed.`).join("\n");
  expect(world.messages).toMatchObject([
    { title: "NAS", body: `Open:\n${open}\n\nOver:\n• r is up (before: r is down)\n\nAlso:\n1 × Website deployed` },
  ]);
});

test("what does not fit goes in five messages, and the last says how many are left", () => {
  const world = tellingWorld();
  world.post(...many(400, (n) => ({ ...down(`m${n}`), message: "x".repeat(80) })));
  world.pass(HOUR);
  const named = world.messages.flatMap(({ body }) => body.match(/^• /gm)).length;
  expect(world.messages).toHaveLength(5);
  expect(Math.max(...world.messages.map(({ body }) => Buffer.byteLength(body)))).toBeLessThan(4000);
  expect(world.messages[4].body).toContain(`${400 - named} more open: read them on Tierhook's Problems page.`);
});

test("a critical alert behind fifteen others goes within a minute and first, and another sender's at once", () => {
  const world = tellingWorld();
  oneAfterAnother(
    world,
    many(16, (n) => down(`m${n}`, "urgent")),
  );
  const posted = world.now - 1000;
  oneAfterAnother(world, [oneOff("Fire", "urgent")]);
  expect(world.titles().at(-1)).toBe("NAS");
  world.pass(HOUR);
  expect(world.messages.at(-1)).toMatchObject({ title: "m15 is down", body: expect.stringMatching(/^Open:\n• m15 /) });
  expect(world.messages.at(-1).at - posted).toBeLessThan(MINUTE);
});

test("what opens in one request is one message, also past the budget", () => {
  const world = tellingWorld({ messages_per_minute: 1 });
  oneAfterAnother(world, [down("x")]);
  world.post(down("a"), down("b", "urgent"), down("c"));
  world.pass(0);
  expect(world.messages[1]).toMatchObject({
    title: "b is down",
    level: "urgent",
    body: expect.stringMatching(/b is.*c is.*a is/s),
  });
});

const allDay = (seconds, eventsAt) => (world) => {
  for (let n = 0; n < 86_400 / seconds; n++) {
    world.post(...eventsAt(n));
    world.pass(seconds * 1000);
  }
};

test.each([
  ["one problem", allDay(120, () => [down("r")])],
  ["five problems", allDay(100, (n) => [down(`m${n % 2}`), down(`n${n % 3}`)])],
  ["a flapping monitor", allDay(120, (n) => [n % 2 ? up("r") : down("r", "urgent")])],
  [
    "ever new events, urgent ones too",
    allDay(50, (n) => [{ type: "file.x", title: `File ${n}` }, oneOff(`Error ${n}`, "urgent")]),
  ],
])("a day of storm about %s is under 100 messages, and then it is over", (what, storm) => {
  // With a small budget, fewer events make a storm. The usual one adds nine messages to each of the two first minutes.
  const world = tellingWorld({ min_level: "quiet", messages_per_minute: what.startsWith("ever") ? 1 : 10 });
  storm(world);
  expect(world.messages.length).toBeLessThan(100 - 18);
  world.pass(3 * HOUR);
  for (const name of ["y", "z"]) {
    world.post(down(name));
    world.pass(0);
    expect(world.titles().at(-1)).toBe(`${name} is down`);
    world.pass(MINUTE);
  }
});

test("after a one-off, its sender's next good news is no more than info, and says that it is still open", () => {
  const world = tellingWorld();
  const fine = { type: "nas.message", title: "Scrub done", level: "good" };
  oneAfterAnother(world, [oneOff("Disk failed"), fine, fine]);
  expect(world.messages[1]).toMatchObject({
    title: "Scrub done",
    level: "info",
    body: expect.stringMatching(/^Still open: NAS\n/),
  });
  expect(world.ended).toEqual(["delivered", "delivered", "already_told"]);
});

test("an acknowledged problem is quiet for a day, but for its end", () => {
  const world = tellingWorld();
  oneAfterAnother(world, [down("r")]);
  world.rowOf("r").acknowledged_at = world.now;
  for (const hours of [1, 22, 2]) {
    world.pass(hours * HOUR);
    oneAfterAnother(world, [down("r")]);
  }
  oneAfterAnother(world, [up("r")]);
  expect(world.ended).toEqual(["delivered", "acknowledged", "acknowledged", "delivered", "delivered"]);
});

test("with collapse_seconds = 0 each report and each event is a message", () => {
  const world = tellingWorld({ collapse_seconds: 0, min_level: "quiet" });
  world.post(...many(15, () => down("r")), ...many(15, () => ({ type: "a.b", title: "Same" })));
  world.pass(0);
  expect(world.titles()).toEqual([...many(15, () => "r is down"), ...many(15, () => "Same")]);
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

test("whole days can be quiet", () => {
  const weekend = { quiet_hours: { from: "00:00", to: "24:00", days: ["sat", "sun"] }, time_zone: "Europe/Berlin" };
  expect(isQuiet(weekend, Date.parse("2026-01-09T22:59Z"))).toBe(false);
  expect(quietEnd(weekend, Date.parse("2026-01-09T23:00Z"))).toBe(Date.parse("2026-01-11T23:00Z"));
});

test("5,000 different events are one digest", () => {
  const world = tellingWorld({ min_level: "quiet" });
  world.post(...many(5000, (n) => ({ type: "file.x", title: `File ${n}` })));
  world.pass(HOUR);
  expect(world.messages).toMatchObject([
    { title: expect.stringMatching(/^5,000 messages/), body: expect.stringMatching(/and 4,985 more$/) },
  ]);
});

const sync = (type) => ({ type, title: type });

test.each([
  ["its message has failed", (world) => Object.assign(world, { service: () => "refused" })],
  ["one of them is muted", (world) => world.mutes.push({ text: "deletion.blocked", until: world.now + HOUR })],
])("a sync that ends two problems is still told when one comes back while %s", (_, hinder) => {
  const world = tellingWorld();
  oneAfterAnother(world, [sync("sync.failed"), sync("deletion.blocked")]);
  hinder(world);
  oneAfterAnother(world, [sync("sync.completed")]);
  world.service = () => "ok";
  oneAfterAnother(world, [sync("sync.failed")]);
  world.pass(2 * HOUR);
  expect(
    world.messages
      .slice(2)
      .map(({ level }) => level)
      .sort(),
  ).toEqual(["good", "problem"]);
});

test("a late sync that is stale for the syncing still ends the sign-in's problem", () => {
  const world = tellingWorld();
  oneAfterAnother(world, [sync("account.auth_failed"), sync("sync.failed")]);
  oneAfterAnother(world, [{ ...sync("sync.completed"), occurred_at: new Date(world.now - 1500).toISOString() }]);
  expect(world.titles()).toEqual(["account.auth_failed", "sync.failed", "sync.completed"]);
});

test("a storm that is long over does not cut the morning's summary short", () => {
  const world = tellingWorld({ quiet_hours: { from: "13:00", to: "20:00" } });
  oneAfterAnother(
    world,
    many(12, (n) => down(`m${n}`)),
  );
  world.pass(2 * HOUR);
  world.post(...many(60, (n) => ({ ...down(`night${n}`), message: "x".repeat(80) })));
  world.pass(8 * HOUR);
  expect(world.messages.flatMap(({ body }) => body.match(/• night/g) ?? [])).toHaveLength(60);
});

test("a target with a delay that was told of a one-off gets its sender's next good news", () => {
  const world = tellingWorld({ delay_seconds: 60 });
  world.post(oneOff("Disk failed"));
  world.pass(HOUR);
  oneAfterAnother(world, [{ type: "nas.message", title: "Scrub done", level: "good" }]);
  expect(world.titles()).toEqual(["NAS", "Scrub done"]);
});

test("a problem that the budget held, and that becomes urgent, starts no storm of urgent ones", () => {
  const world = tellingWorld({ messages_per_minute: 2 });
  oneAfterAnother(world, [down("a"), down("b"), down("c"), down("c", "urgent"), down("d", "urgent")]);
  expect(world.titles().at(-1)).toBe("d is down");
});

test("a sync that began before a deletion was blocked says that this is still open", () => {
  const world = tellingWorld();
  const long = { ...sync("sync.completed"), data: '{"duration_seconds": 600}' };
  oneAfterAnother(world, [sync("deletion.blocked"), sync("sync.failed"), long]);
  expect(world.messages[2]).toMatchObject({
    level: "info",
    body: expect.stringContaining("Still open: deletion.blocked"),
  });
});

test("a digest with free text that may be bad news has no tick", () => {
  const world = tellingWorld(UNTIL_ONE);
  const text = { type: "nas.message", title: "Storage", message: "Disk 3 FAILED", source: '{"unrated":true}' };
  oneAfterAnother(world, [down("r"), up("r"), text]);
  world.pass(2 * HOUR);
  expect(world.messages).toMatchObject([{ title: "2 messages: Storage, and more", level: "info" }]);
});
