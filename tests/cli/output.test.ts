import { expect, onTestFinished, test, vi } from "vitest";
import { say, sayTable, show } from "@/cli/output";

function printedBy(print) {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  log.mockClear();
  print();
  return log.mock.calls.join("\n");
}

test("escapes in users' text are shown and not obeyed, and JSON still holds the same text", () => {
  const text = "a\x1b[2J\x9b1m\r\n\u202eb";
  const shown = "a\\u001b[2J\\u009b1m\\u000d\\u000a\\u202eb";
  expect(printedBy(() => say(text))).toBe(shown);
  expect(printedBy(() => sayTable(["NAME"], [[text]]))).toContain(`\n${shown}`);
  const json = printedBy(() => show({ json: true }, { text }));
  expect(json).toMatch(/^[ -~\n]+$/);
  expect(JSON.parse(json)).toEqual({ text });
});

test("columns line up under wide characters, with figures to the right", () => {
  const rows = [
    ["写真", 1200, "x"],
    ["docs!", 7, null],
  ];
  expect(
    printedBy(() => sayTable(["NAME", "N", "NOTE"], rows))
      .split("\n")
      .slice(1),
  ).toEqual(["写真   1,200  x", "docs!      7"]);
});
