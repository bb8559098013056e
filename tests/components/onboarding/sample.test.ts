import fc from "fast-check";
import { expect, test } from "vitest";
import { sampleFor } from "@/components/onboarding/sample";
import { CATALOGUE } from "@/lib/events/catalogue/catalogue";
import { belowLevel } from "@/lib/events/level";
import { prefixOf, wants } from "@/lib/events/patterns";
import { EVENT_LEVELS } from "@/lib/events/wording";
import { parseEvents } from "@/lib/ingest/parse";
import { conditionHolds, outlookOf } from "@/lib/payload/condition";

test("the guide's sample gets past the target's events, level and condition", () => {
  const patterns = ["**", "*", "sync.completed", "file.*", "*.failed", "order.created", "nas.*", "nas.disk.*"];
  const targets = fc.record({
    events: fc.subarray(patterns, { minLength: 1, maxLength: 3 }),
    events_excluded: fc.subarray(["sync.started", "guide.*"]),
    min_level: fc.constantFrom(...EVENT_LEVELS),
    when: fc.constantFrom(undefined, "data.errors > 0"),
  });
  const property = fc.property(targets, (target) => {
    const outlooks = CATALOGUE.map(({ type }) => outlookOf(target, type));
    const [event] = parseEvents(JSON.stringify(sampleFor(target, ["nas"], outlooks)), Date.now());
    expect(wants(target, event.type, prefixOf(event.type) === "nas")).toBe(true);
    expect(belowLevel(target.min_level, event)).toBeUndefined();
    expect(conditionHolds(target, event)).toBe(true);
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
});

test("it comes from the first source that the target hears, and is never one of Tierhook's own", () => {
  const sample = (...events) => sampleFor({ events, events_excluded: [], min_level: "problem" }, ["ups", "nas"], []);
  expect(sample("**")).toMatchObject({ event: "ups.sample", level: "problem" });
  expect(sample("*", "nas.*").event).toBe("nas.sample");
  expect(sample("tierhook.*")).toBeUndefined();
});
