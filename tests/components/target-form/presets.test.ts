import fc from "fast-check";
import { expect, test } from "vitest";
import { carriedAlong } from "@/components/target-form/credential-checks";
import { toDraft, toEntry } from "@/components/target-form/draft";
import { canFollow, switched, withUsualAnswers } from "@/components/target-form/presets";
import { PRESETS } from "@/lib/payload/formats";

const service = (label) => PRESETS.find((one) => one.label === label);

/** What a new target is saved as after these clicks: a service to go to, or fields to set. */
function saved(clicks) {
  let [at, draft, shelves] = [service("ntfy"), {}, {}];
  for (const click of clicks) {
    if (!click.label) draft = { ...draft, ...click };
    else {
      const next = switched(draft, shelves, at, click);
      [at, draft, shelves] = [click, { ...draft, ...next.patch }, next.shelves];
    }
  }
  return toEntry(withUsualAnswers(draft, at));
}

test("a person hears whatever goes wrong, and a program gets the usual events, signed", () => {
  expect(saved([])).toEqual({ events: ["**"], min_level: "problem" });
  expect(saved([service("Webhook")])).toEqual({
    events: expect.arrayContaining(["sync.*", "deletion.*"]),
    signature: { scheme: "standard" },
  });
});

test("neither the order of answers nor the services that were tried on the way change the result", () => {
  const ANSWERS = [
    { events: ["backup.failed", "tierhook.*"] },
    { min_level: "urgent" },
    { quiet_hours: { from: "22:00", to: "07:00" } },
    { remind_seconds: "600" },
    { signature: "" },
    { include_paths: false },
  ];
  const anyService = fc.constantFrom(...PRESETS);
  const visits = fc.array(anyService, { minLength: ANSWERS.length, maxLength: ANSWERS.length });
  const property = fc.property(fc.shuffledSubarray(ANSWERS), visits, anyService, (answers, visited, last) => {
    const isShown = (at, answer) => canFollow(at.format, Object.keys(answer)[0]);
    const given = answers.filter((answer, index) => isShown(visited[index], answer));
    const roundabout = answers.flatMap((answer, index) => [
      visited[index],
      ...(given.includes(answer) ? [answer] : []),
    ]);
    const direct = ANSWERS.filter((answer) => given.includes(answer) && isShown(last, answer));
    expect(saved([...roundabout, last])).toEqual(saved([last, ...direct]));
  });
  fc.assert(property, { seed: 24, numRuns: 100 });
});

test("a service's token does not go along to another, and is back with its own", () => {
  const typed = [service("Matrix"), { url: "https://matrix/room", auth: { mode: "bearer", token: "syt" } }];
  expect(JSON.stringify(saved([...typed, service("Slack")]))).not.toMatch(/matrix|syt/);
  expect(saved([...typed, service("Slack"), service("Matrix")])).toEqual(saved(typed));
});

test("asks before a stored secret or header follows the URL to another host", () => {
  const auth = { mode: "bearer", token: null, token_set: true };
  const original = toDraft({ url: "mqtt://first/a", auth, headers: { "X-Key": "k" } });
  const carried = (changes) =>
    carriedAlong({ original, draft: { ...original, ...changes }, baseOf: () => ({ value: undefined }) });

  expect(carried({ url: "mqtt://first/b" })).toBeUndefined();
  const { host, items, without } = carried({ url: "mqtt://other/a" });
  expect([host, ...items]).toEqual(["mqtt://other", "Authentication: Bearer token", "Header: X-Key"]);
  expect(toEntry({ ...original, ...without })).toEqual({ url: "mqtt://first/a" });
  expect(carried({ url: undefined, url_env: "BUS_URL" }).host).toBe("$BUS_URL");
  const retyped = { auth: { ...auth, token: "for the other" }, headers: [["X-Key", "new"]] };
  expect(carried({ url: "mqtt://other/a", ...retyped })).toBeUndefined();
});
