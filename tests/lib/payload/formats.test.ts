import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { CATALOGUE, exampleEvent } from "@/lib/events/catalogue/catalogue";
import { cut } from "@/lib/payload/cut";
import { FORMATS } from "@/lib/payload/formats";
import { messageFor } from "@/lib/payload/messages/message";
import { PEOPLE_FORMATS, pathFor, shownBy } from "./stand-ins";
import { DELETION, render, SEEDED, sent, stored } from "./support";

const HOSTILE = "@everyone <!channel> [x](y).txt";
const FAMILY = "👨‍👩‍👧‍👦";

describe("messages", () => {
  const written = (events) =>
    events
      .map(messageFor)
      .map(({ level, title, body }) => `[${level}] ${title}\n${body}\n`)
      .join("\n");

  test("each catalogue event has its own", async () => {
    const events = CATALOGUE.map(exampleEvent);
    await expect(written(events)).toMatchFileSnapshot("golden/messages.txt");
    for (const event of events) expect(messageFor(event).title).not.toContain(event.type);
  });

  test("each still reads well with nothing to go on", async () => {
    await expect(written(CATALOGUE.map(({ type }) => stored(type)))).toMatchFileSnapshot("golden/bare-messages.txt");
  });

  test("both shapes of a blocked deletion read the same", () => {
    const { breaches, ...rest } = JSON.parse(DELETION.data);
    const message = messageFor({ ...DELETION, data: JSON.stringify({ ...rest, ...breaches[0] }) });
    expect(message).toEqual(messageFor(DELETION));
    expect(message.title).toBe("Deletion blocked in Documents: 4,213 of 5,001 files, 84 %");
  });

  test("of two breaches the larger is the headline, and both are explained", () => {
    const breaches = [
      { direction: "local", count: 1, total_in_window: 120, window_seconds: 60 },
      { direction: "remote", count: 999, tracked: 1000 },
    ];
    const { title, body } = messageFor(stored("deletion.blocked", { breaches }));
    expect(title).toBe("Deletion blocked: 999 of 1,000 files, 99 %");
    expect(body).toMatch(/1 file from the computer. That makes 120 in 60 seconds.\n.*999 files from the cloud/);
  });

  test("a sync with errors leads with them, and is louder", () => {
    const event = stored("sync.completed", { uploaded: 3, downloaded: 0, errors: 1 });
    expect(sent(event, { format: "ntfy" })).toMatchObject({ title: "Sync finished: 1 error, 3 uploaded", priority: 4 });
  });

  test("a sync with conflicts says so in its title", () => {
    const titleOf = (more) =>
      messageFor(stored("sync.completed", { uploaded: 2, files: { conflicted: ["a"] }, ...more })).title;
    expect(titleOf({})).toBe("Sync finished: 1 conflict, 2 uploaded");
    expect(titleOf({ files_truncated: true })).toBe("Sync finished: conflicts, 2 uploaded");
  });

  test("any other event lists its members, its message first", () => {
    const event = stored("backup.done", '{"id":9007199254740993,"disks":["a"],"message":"All safe."}');
    expect(written([event])).toBe(
      "[info] backup.done\nAll safe.\nid: 9007199254740993\ndisks: a\n2026-08-20 12:34 UTC\n",
    );
  });
});

describe.each(PEOPLE_FORMATS)("%s", (format) => {
  const fields = { format, url: `http://127.0.0.1${format === "ntfy" ? "/topic" : pathFor(format)}` };
  const shown = (event) => {
    const { url, body } = render(event, fields);
    return shownBy(format, url, body);
  };

  test("a blocked deletion matches its golden file", async () => {
    await expect(`${JSON.stringify(sent(DELETION, fields), null, 2)}\n`).toMatchFileSnapshot(`golden/${format}.json`);
    expect(shown(DELETION)).toContain("4,213 of 5,001 files");
  });

  test("a hostile name is shown as it is, and does nothing", () => {
    const scope = JSON.stringify({ pair_label: HOSTILE });
    expect(shown(stored("file.uploaded", { path: HOSTILE }, { scope }))).toContain(
      `in ${HOSTILE}: ${HOSTILE}\n${HOSTILE}`,
    );
    expect(shown(stored("file.moved", { path: "=?UTF-8?B?eA==?=" }))).toContain("moved: =?UTF-8?B?eA==?=");
    const error = "1. https://a.example\r\n# b discord.gg/c :smile: \u202e ||d|| `e` \\";
    expect(shown(stored("sync.failed", { error }))).toContain("a.example # b");
  });

  test("markup, a mention and a line break in a name stay text", () => {
    expect(shown(stored("file.uploaded", { path: "@everyone <b>[x](y)\n@room" }))).toContain(
      "@everyone <b>[x](y) @room",
    );
  });

  test.each(["&", '"', "夏", FAMILY, "*"])("a long text of %s is cut between characters", (unit) => {
    const long = unit.repeat(5000);
    const data = {
      message: long,
      ...Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`k${index}`, long])),
    };
    // Apprise gets a look-alike for a star.
    const text = shown(stored("other", data, { scope: JSON.stringify({ pair_label: long }) })).replaceAll("∗", "*");
    expect(text).toContain(`${unit}…`);
    expect(text.replaceAll(unit, "")).toMatch(/^[\w\s:…-]+$/);
  });

  test("members of any kind make a message that the service takes", () => {
    const key = fc.constantFrom(
      ...CATALOGUE.flatMap(({ schema }) => Object.keys(schema.properties)),
      "pair_label",
      "account",
    );
    const value = fc.oneof(
      fc.jsonValue({ maxDepth: 2, stringUnit: "binary" }),
      fc.constantFrom(HOSTILE, "\ud83d", -1, 0),
    );
    const members = fc.dictionary(key, value, { minKeys: 8, maxKeys: 20 });
    fc.assert(
      fc.property(fc.constantFrom(...CATALOGUE), members, ({ type }, data) => {
        expect(shown(stored(type, data, { scope: JSON.stringify(data) }))).not.toMatch(/undefined|NaN|\[object/);
      }),
      SEEDED,
    );
  });
});

test.each([
  ["ntfy", "https://ntfy.sh/alerts", "https://ntfy.sh/"],
  ["ntfy", "http://me:pw@nas:81/ntfy/alerts/?auth=a%2Fb", "http://me:pw@nas:81/ntfy/?auth=a%2Fb"],
  ["gotify", "http://message", "http://message/message"],
  ["gotify", "http://nas/gotify/?token=A.b", "http://nas/gotify/message?token=A.b"],
  ["gotify", "http://nas/message?token=A", "http://nas/message?token=A"],
  ["slack", "https://hooks.slack.com/services/a/../b", "https://hooks.slack.com/services/a/../b"],
  ["discord", "https://discord.com/api/webhooks/1/a", "https://discord.com/api/webhooks/1/a?wait=true"],
  ["discord", "http://d/1?wait=false&thread_id=2#x", "http://d/1?thread_id=2&wait=true"],
])("%s at %s posts to %s", (format, url, expected) => {
  expect(render(DELETION, { format, url }).url).toBe(expected);
});

test("a service that limits its rate has a pace", () => {
  const rates = ["envelope", "ntfy", "gotify", "slack", "discord"].map((name) => FORMATS[name].pace?.perSecond);
  expect(rates).toEqual([undefined, 0.2, undefined, 1, 0.4]);
});

test("a cut keeps as many whole characters as fit", () => {
  const characters = fc.array(fc.constantFrom("a", "e\u0301", "🌊", "🇩🇪", FAMILY));
  fc.assert(
    fc.property(characters, fc.integer({ min: 1, max: 40 }), (units, limit) => {
      const starts = units.map((_, count) => `${units.slice(0, count).join("")}…`);
      expect(cut(units.join(""), limit)).toBe([...starts, units.join("")].findLast((text) => text.length <= limit));
    }),
    SEEDED,
  );
});
