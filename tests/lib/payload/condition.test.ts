import fc from "fast-check";
import { expect, test } from "vitest";
import { payloadProblems } from "@/lib/payload/check-target";
import { conditionHolds, outlookOf } from "@/lib/payload/condition";
import { DELETION, SEEDED, stored, target } from "./support";

const data = `{"errors":2,"zero":0,"off":false,"none":null,"speed":1.0,"big":9007199254740993,"erors":1,
  "path":"a/b.pdf","files":{"deleted":["x","y"]},"odd key":1,"twice":1,"twice":2,"__proto__":{"x":1}}`;
const event = stored("sync.completed", data, { scope: DELETION.scope });

test.each([
  ["data.errors > 0", true],
  ["data.errors>2", false],
  ["data.missing > 0", false],
  ["data.missing.deeper == nil", true],
  ["data.zero", true],
  ["data.off or data.none", false],
  ["not data.off", true],
  ["not data.errors > 5 and data.speed == 1", true],
  ["event != 'sync.completed' or data.errors > 5", false],
  ['type == "sync.completed"\n and scope.account.email contains "@example"', true],
  ["data.files.deleted contains 'y' and data.files.deleted.size == 2", true],
  ["data.files.deleted[0] == 'x' and data.files.deleted.last == 'y'", true],
  ["data.files.deleted == empty", false],
  ["data.path != blank", true],
  ['data["odd key"] == 1 and data["erors"] == 1', true],
  ["data.twice == 2", true],
  ["data.big == 9007199254740993", true],
  ["data.big == 9007199254740992", false],
  ["data.big > 9007199254740992 and data.big > 1.5 and data.errors < 9007199254740993", true],
  ["data.constructor or data.x", false],
  ["false and false or true", false],
  ["event == 'backup.done'", false],
  ["true", true],
])("%s is %s", (when, holds) => {
  expect(payloadProblems(target({ when }))).toEqual([]);
  expect(conditionHolds({ when }, event)).toBe(holds);
});

test.each([
  ["data.errors >", "missing at the end"],
  ["> 0", 'missing before ">"'],
  [" ", "missing at the end"],
  ["data.errors > 0 and", "missing at the end"],
  ["data.errors > 0 garbage", 'before "garbage"'],
  ["data.errors > 0 AND data.deleted > 0", 'before "AND"'],
  ["0 < data.errors < 5", 'before "<"'],
  ["data.errors = 1", 'Cannot read "= 1"'],
  ["data.errors > 0 && true", 'Cannot read "&& true"'],
  ["data.errors > 0 %} x {% if true", "Cannot read"],
  ["{{ data.errors }} > 0", "Cannot read"],
  ["data.path | size", "Cannot read"],
  ["data.errors. > 0", "Cannot read"],
  ["data.sample[0 junk] == 1", "Cannot read"],
  ["data[0", "bracket"],
  ["(data.errors > 0)", "parentheses"],
  ["(1..999999999) contains 1", "ranges"],
  ["event == 'sync", "not closed"],
  ["event == 'a' or 'b'", "alone says nothing"],
  ["errors > 0", "data.errors"],
  ["dta.errors > 0", "Did you mean data,"],
  ["event == sync.failed", '"sync.failed" in quotes'],
  ["scope.pair_lable == 'a'", "scope.pair_label"],
  ["event != 'sync.complted'", 'Did you mean "sync.completed"?'],
  ["event == 'file.*'", 'event contains "file."'],
  ["data.erors > 0", "Did you mean data.errors?"],
  ["data.files.deletde.size > 0", "Did you mean data.files.deleted?"],
])("%j is refused", (when, reason) => {
  expect(payloadProblems(target({ when }))).toEqual([{ path: "when", message: expect.stringContaining(reason) }]);
});

test("no condition always holds, and a broken one never", () => {
  expect(conditionHolds({}, event)).toBe(true);
  expect(conditionHolds({ when: "data.errors > 0 garbage" }, event)).toBe(false);
});

test("no text makes checking or evaluating throw", () => {
  const piece = fc.constantFrom(..."data . errors [ ] ( ) ' \" > == and not contains 1 .. | \\ nil".split(" "), " ");
  fc.assert(
    fc.property(fc.string({ unit: piece, minLength: 1 }), (when) => {
      expect(payloadProblems(target({ when })).length).toBeLessThan(2);
      expect(conditionHolds({ when }, event)).toBeTypeOf("boolean");
    }),
    SEEDED,
  );
});

test.each([
  ["deletion.blocked", "data.errors > 0", true],
  ["deletion.blocked", "not data.errors", true],
  ["deletion.blocked", "data.errors != nil", true],
  ["deletion.blocked", "data.files.deleted.size > 0", true],
  ["deletion.blocked", 'data["errors"] > 0 and data.count > 5', true],
  ["deletion.blocked", "data.errors > 0 and data.count > 50", false],
  ["deletion.blocked", "data.count > 50 or data.errors > 0", true],
  ["deletion.blocked", "data.ratio > 0", false],
  ["deletion.blocked", "event == 'sync.completed' and data.errors > 0", false],
  ["deletion.blocked", "scope.pair_id == 'taxes'", false],
  ["conflict.detected", "data.errors > 0", false],
  ["tierhook.target.down", "event == 'sync.completed' and data.count > 50", true],
  ["tierhook.target.down", "data.target == 'tierhook'", true],
  ["tierhook.target.down", "event != 'tierhook.target.down'", false],
  ["tierhook.target.down", "event == 'tierhook.target.recovered'", false],
  ["tierhook.target.down", "event contains 'tierhook.' and data.count > 50", false],
])("%s under %s goes: %s", (type, when, goes) => {
  expect(conditionHolds({ when }, stored(type, { count: 12, ratio: null, target: "bus" }))).toBe(goes);
});

test("when_events limits a condition to some types", () => {
  const limited = { when: "false", when_events: ["sync.*", "tierhook.target.recovered"] };
  const types = ["sync.failed", "file.moved", "tierhook.target.recovered", "tierhook.target.down"];
  expect(types.map((type) => conditionHolds(limited, stored(type)))).toEqual([false, true, false, true]);
  expect(payloadProblems(target({ when_events: ["sync.complted"] }))).toMatchObject([{ path: "when_events" }]);
});

test.each([
  ["data.errors > 0", "sync.completed", "sometimes", []],
  ["data.errors > 0", "conflict.detected", "never", ["data.errors"]],
  ["data.errors > 0", "deletion.blocked", "always", ["data.errors"]],
  ["data.errors > 0", "tierhook.target.down", "always", []],
  ["data.errors > 0", "backup.done", "sometimes", []],
  ["event != 'sync.completed' or data.errors > 0", "file.moved", "always", ["data.errors"]],
  ["event == 'sync.completed' and data.errors > 0", "sync.started", "never", []],
  ["scope.pair_id == 'a'", "account.auth_failed", "never", ["scope.pair_id"]],
])("%s lets %s pass %s", (when, event, passes, lacks) => {
  expect(outlookOf({ when }, event)).toEqual({ event, passes, lacks });
});
