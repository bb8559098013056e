import { expect, test } from "vitest";
import { changesBetween } from "@/components/settings/audit-words";

test("an entry's changes are grouped by level and by target, whatever the targets' order", () => {
  const bus = { name: "bus", auth: { mode: "none" }, max_attempts: 3 };
  const before = { global: { enabled: true, targets: [{ name: "same" }, bus] } };
  const after = { global: { targets: [{ ...bus, auth: { mode: "bearer" } }, { name: "same" }] } };
  expect(changesBetween(before, after)).toEqual([
    { path: ["global"], changes: [{ field: "enabled", before: true, after: undefined }] },
    {
      path: ["global", "target bus"],
      changes: [{ field: "auth", before: { mode: "none" }, after: { mode: "bearer" } }],
    },
  ]);
});

test("an entry with no sides has no changes", () => {
  expect(changesBetween(null, null)).toEqual([]);
});
