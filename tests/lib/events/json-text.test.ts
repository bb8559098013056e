import fc from "fast-check";
import { expect, test } from "vitest";
import { elementsOf, membersOf, memberText } from "@/lib/events/json-text";

const indent = fc.constantFrom("", " ", "\t\r");
const awkward = fc.string({ unit: fc.constantFrom('"', "\\", "}", "]", ",", ":", " ", "a", "\n") });
const value = fc.oneof(fc.jsonValue(), awkward, fc.array(awkward));

test("members and elements are those that JSON.parse finds", () => {
  fc.assert(
    fc.property(fc.dictionary(awkward, value), indent, (object, space) => {
      const text = ` ${JSON.stringify(object, null, space)}`;
      const members = [...membersOf(text)];
      expect(members.map(({ key, text }) => [key, JSON.parse(text)])).toEqual(Object.entries(JSON.parse(text)));
      for (const member of members) expect(memberText(text, member.key)).toBe(member.text);
      const list = JSON.stringify(Object.values(object), null, space);
      expect(Array.from(elementsOf(list), (element) => JSON.parse(element))).toEqual(JSON.parse(list));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("the last of a name counts however it is spelled, and names with one hash stay apart", () => {
  const text = '{"Aa":1,"BB":2,"a":3,"\\u0061":4}';
  expect(["Aa", "BB", "a", "b"].map((key) => memberText(text, key))).toEqual(["1", "2", "4", undefined]);
});

test("large texts of one length are not taken for each other", () => {
  const padded = (n) => `{"pad":"${"x".repeat(100_000)}","n":${n}}`;
  expect([1, 2, 1].map((n) => memberText(padded(n), "n"))).toEqual(["1", "2", "1"]);
});
