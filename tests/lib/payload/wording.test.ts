import { expect, test } from "vitest";
import { levelOf } from "@/lib/events/level";
import { readWording } from "@/lib/events/wording";
import { messageFor } from "@/lib/payload/messages/message";
import { DELETION, render, sent, stored } from "./support";

const LINK = "https://nas.lan/a_(b)?c=1&d=2";
const DOOR = stored("home.door", { secret: 1 }, { title: "Door open", message: "Line 1\r\nLine 2", link: LINK });

test.each([
  [{ level: " CRITICAL " }, { level: "urgent" }],
  [
    { level: "Warning", title: 7 },
    { level: "problem", title: "7" },
  ],
  [{ level: "constructor", title: {}, message: " " }, { level: "info" }],
  [
    { title: "🌊".repeat(300), message: `\0${"x".repeat(5000)}` },
    { title: "🌊".repeat(250), message: `\uFFFD${"x".repeat(3999)}` },
  ],
  [{ link: "javascript:alert(1)", level: null }, {}],
  [{ link: "https://a.lan/b c>\nd" }, { link: "https://a.lan/b%20c%3Ed" }],
])("any values are read, and none refused: %#", (given, read) => {
  expect(readWording(given)).toEqual(read);
});

test.each([
  ["deletion.blocked", "quiet", {}, "urgent"],
  ["sync.failed", "urgent", {}, "urgent"],
  ["sync.completed", null, { errors: "0", files: { conflicted: [] } }, "good"],
  ["sync.completed", "info", { files: { conflicted: ["a"] } }, "problem"],
  ["door.open", "quiet", {}, "quiet"],
  ["door.open", null, {}, "info"],
])("%s given as %s with %j is %s", (type, level, data, counts) => {
  expect(levelOf(stored(type, data, { level }))).toBe(counts);
});

test("a producer's words take the place of the data, and of the catalogue's", () => {
  const body = "Line 1\nLine 2\nhome.door · 2026-08-20 12:34 UTC";
  expect(messageFor(DOOR)).toEqual({ title: "Door open", body, level: "info", link: LINK });
  expect(messageFor({ ...DELETION, title: "Stop", level: "quiet" })).toMatchObject({
    title: "Stop",
    level: "urgent",
    body: expect.stringMatching(/approve it.*\nDocuments · /s),
  });
});

test("an unknown type finds its title and message among many members, and puts the rest in words", () => {
  const many = Object.fromEntries(Array.from({ length: 13 }, (_, n) => [`m${n}`, n]));
  const buyer = { name: "Ada", tags: ["new", "paid"], note: null };
  const { title, body } = messageFor(stored("order.paid", { buyer, ...many, message: "Paid", title: "Order 7" }));
  expect(title).toBe("Order 7");
  expect(body).toMatch(/^Paid\nbuyer: name Ada, tags \(new, paid\), note none\n.*\nand 2 more\n/s);
});

test("the link is each service's click target", () => {
  expect(sent(DOOR, { format: "ntfy" }).click).toBe(LINK);
  expect(sent(DOOR, { format: "gotify" }).extras["client::notification"].click.url).toBe(LINK);
  expect(sent(DOOR, { format: "discord" }).content.split("\n").at(-1)).toBe(`<${LINK}>`);
  const { text, blocks } = sent(DOOR, { format: "slack" });
  const anchor = "<https://nas.lan/a_%28b%29?c=1&d=2|Open nas.lan>";
  expect([text.split("\n").at(-1), blocks.at(-1).text.text]).toEqual([anchor, anchor]);
});

test.each([{ include_paths: false }, { payload_form: "minimal" }])("%j keeps only the level", (privacy) => {
  for (const format of ["envelope", "ntfy", "slack", "template"]) {
    const template = '["{{ title }}", "{{ link }}", {{ message | json }}]';
    expect(render({ ...DOOR, level: "urgent" }, { format, template, ...privacy }).body).not.toMatch(/Door|Line|nas/);
  }
  expect(sent({ ...DOOR, level: "urgent" }, { format: "ntfy", ...privacy }).priority).toBe(5);
});

test.each([
  ["Europe/Berlin", "2026-08-20 14:34 CEST"],
  ["America/New_York", "2026-08-20 08:34 EDT"],
  ["Pacific/Kiritimati", "2026-08-21 02:34 GMT+14"],
])("a target in %s reads %s", (time_zone, time) => {
  expect(sent(stored("a.b"), { format: "ntfy", time_zone }).message).toBe(time);
});

test("Mattermost and Rocket.Chat get the whole message, with nothing that mentions or marks up", () => {
  const event = stored("a.b", {}, { title: "# @all", message: "**a** [b](c) ~town _d_ my_file\n- <!here>" });
  expect(sent(event, { format: "slack" }).text.replaceAll("\u200b", "·")).toBe(
    "#· @·all\n∗∗a∗∗ [b]·(c) ∼town ˍdˍ my_file\n·- &lt;!here&gt;\na.b · 2026-08-20 12:34 UTC",
  );
});
