import fc from "fast-check";
import { expect, test } from "vitest";
import { EVERYDAY_EVENTS, groupOf, NO_EVENTS, toggled } from "@/components/target-form/event-choice";
import { editedChoice } from "@/lib/config/resolve";
import { CATALOGUE } from "@/lib/events/catalogue/catalogue";
import { covers, wants } from "@/lib/events/patterns";

const TYPES = [...CATALOGUE.map(({ type }) => type), "ping", "order.line.added"];
const GROUPS = [...new Set(TYPES.map(groupOf))];

test("a new target has every event but the high-volume ones and Tierhook's own", () => {
  const choice = editedChoice(NO_EVENTS, { events: EVERYDAY_EVENTS });
  for (const { type, high_volume, own } of CATALOGUE) expect(wants(choice, type), type).toBe(!high_volume && !own);
});

test("a tick changes the types under it and no other, whatever was there before", () => {
  const pattern = fc.oneof(
    fc.constantFrom("*", "**", "tierhook.*"),
    fc.constantFrom(...GROUPS),
    fc.constantFrom(...TYPES),
  );
  const list = fc.array(pattern, { maxLength: 4 });
  const lists = fc.record({ events: list, events_add: list, events_remove: list }, { requiredKeys: [] });
  const property = fc.property(lists, lists, fc.array(fc.tuple(pattern, fc.boolean())), (above, start, clicks) => {
    const inherited = editedChoice(NO_EVENTS, above);
    let own = start;
    for (const [clicked, on] of clicks) {
      const before = editedChoice(inherited, own);
      own = toggled(inherited, own, clicked, on, TYPES);
      const wanted = TYPES.filter((type) => wants(editedChoice(inherited, own), type));
      expect(wanted).toEqual(TYPES.filter((type) => (covers(clicked, type) ? on : wants(before, type))));
    }
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test("ticking and unticking again leaves an inherited list alone", () => {
  const inherited = { events: ["sync.*"], events_excluded: [] };
  for (const [type, on] of [
    ["sync.started", false],
    ["file.moved", true],
  ]) {
    const lists = toggled(inherited, toggled(inherited, {}, type, on, TYPES), type, !on, TYPES);
    expect(Object.values(lists).flat().filter(Boolean)).toEqual([]);
  }
});

test("a source is ticked apart from every event", () => {
  const tick = (events, pattern, on) => toggled(NO_EVENTS, { events }, pattern, on, [], ["nas"]);
  expect(tick(["*"], "nas.*", true)).toEqual({ events: ["*", "nas.*"] });
  expect(tick(["*", "nas.*"], "nas.*", false)).toEqual({ events: ["*"] });
  expect(tick(["sync.*", "nas.*"], "*", true)).toEqual({ events: ["nas.*", "*"] });
  expect(tick(["*", "nas.*"], "*", false)).toEqual({ events: ["nas.*"] });
});
