import { expect, test } from "vitest";
import { belowLevel } from "@/lib/events/level";

test.each([
  ["problem", { type: "sync.failed" }, true],
  ["problem", { type: "sync.completed", data: '{"errors":0}' }, false],
  ["problem", { type: "sync.completed", data: '{"errors":2}' }, true],
  ["problem", { type: "conflict.resolved" }, true],
  ["problem", { type: "activity.resumed" }, true],
  ["problem", { type: "tierhook.target.recovered" }, true],
  ["problem", { type: "kuma.up", level: "good" }, true],
  ["problem", { type: "nas.backup", level: "good" }, false],
  ["urgent", { type: "kuma.up", level: "good" }, false],
  ["urgent", { type: "prometheus.resolved", level: "good", source: '{"ends":"urgent"}' }, true],
  ["urgent", { type: "deletion.blocked", level: "quiet" }, true],
  ["info", { type: "file.uploaded" }, false],
  ["good", { type: "door.open" }, false],
])("at min_level %s, %j passes: %s", (least, event, passes) => {
  expect(belowLevel(least, event) === undefined).toBe(passes);
});
