import { expect, test } from "vitest";
import { resolveDraft, targetBases } from "@/components/target-form/form";

const phone = { name: "phone", url: "https://ntfy/topic", format: "ntfy", max_attempts: 3 };

/** A pair that has defaults, and inherits `phone` from global. */
const level = {
  scope: "pair:documents",
  inherited: { targets: [] },
  explanation: {
    levels: [
      { scope: "global", label: "global", defaults: {} },
      { scope: "pair:documents", label: "Documents", defaults: { max_attempts: 9, concurrency: 4 } },
    ],
    targets: [
      {
        name: "phone",
        steps: [
          { action: "defines", set: phone },
          { action: "inherits", set: null },
        ],
      },
    ],
  },
};

test("a field falls back to what is set on the target above, whatever this level and its defaults say", () => {
  const baseOf = targetBases(level, "phone", { max_attempts: "5" });
  expect(baseOf("max_attempts")).toEqual({ value: 3, origin: "from global" });
});

test("a level's defaults reach the queue once its URL is overridden, also while the box is empty", () => {
  const concurrency = (draft) => targetBases(level, "phone", draft)("concurrency");
  expect(concurrency({})).toEqual({ value: 1 });
  expect(concurrency({ url: "" })).toEqual({ value: 4, origin: "from pair Documents (defaults)" });
});

test("a person's usual events and level go when the draft makes the target a program's", () => {
  const seen = (draft) => [
    resolveDraft(level, draft, "phone").target.events,
    targetBases(level, "phone", draft)("min_level").value,
  ];
  expect(seen({})).toEqual([["**"], "problem"]);
  expect(seen({ format: "envelope" })).toEqual([[], "quiet"]);
});
