import { expect, test } from "vitest";
import { messageFor } from "@/lib/payload/messages/message";
import { shapeEvent } from "@/lib/payload/shape";
import { OPTIONS, stored, target } from "./support";

const blocked = (breach) => messageFor(stored("deletion.blocked", { breaches: [{ limit: 100, ...breach }] }));

test("a blocked deletion gives the reason that applies", () => {
  const byShare = blocked({ count: 12, tracked: 20 });
  expect(byShare.title).toBe("Deletion blocked: 12 of 20 files, 60 %");
  expect(byShare.body).toContain("60 % of the pair's files, too large a share");
  expect(byShare.body).not.toContain("limit");

  const byWindow = blocked({ count: 5, recent: 99, tracked: 5000, window_seconds: 60 });
  expect(byWindow.title).toBe("Deletion blocked: 104 files in 60 seconds");
  expect(byWindow.body).toContain("That makes 104 in 60 seconds. The limit is 100.");

  expect(blocked({ count: 101, tracked: 200_000 }).title).toBe("Deletion blocked: 101 of 200,000 files, under 1 %");
});

test.each([
  ["3", "problem", "Sync finished: 3 errors"],
  [["disk full"], "problem", "Sync finished: 1 error"],
  [true, "problem", "Sync finished: errors"],
  ["0", "good", "Sync finished"],
])("errors: %j is %s", (errors, level, title) => {
  expect(messageFor(stored("sync.completed", { errors }))).toMatchObject({ level, title });
});

test.each([{ include_paths: false }, { payload_form: "minimal" }])(
  "%j keeps a quoted count, and no label",
  (fields) => {
    const event = { ...stored("sync.completed", { errors: "3" }), pairLabel: "Taxes" };
    expect(messageFor(shapeEvent(event, target(fields), OPTIONS.pathKey)).title).toBe("Sync finished: 3 errors");
  },
);
