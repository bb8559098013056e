import { expect, test } from "vitest";
import { wants, withEvents, withoutEvents } from "@/lib/events/patterns";
import { startApp } from "@/tests/support/app";
import { URL } from "@/tests/support/levels";
import { startRunning } from "@/tests/support/running";

const bus = (lines, url = URL) => `[[webhooks.targets]]\nname = "bus"\nurl = "${url}"\n${lines}`;

test("a file that the daemon runs sends what the daemon would", async () => {
  const app = await startRunning({});
  const lines = `events = ["*.failed", "file*"]\nenabled = 1\nheaders = { user-agent = "nas", Content-Type = "text/plain" }`;
  await app.ok("PUT", "/api/config", bus(lines, app.receiver.url));
  await app.post(["sync.failed", "sync.started", "file.deleted"].map((event) => ({ event })));
  await app.reaches(["delivered", "delivered"]);
  expect(app.receiver.requests[0].headers).toMatchObject({ "user-agent": "nas", "content-type": "text/plain" });
});

test.each([
  [["*.failed"], [], "sync.failed", true],
  [["s*n*d"], [], "sync.failed", true],
  [["sync.f*failed"], [], "sync.failed", false],
  [["*.down", "*"], [], "tierhook.target.down", false],
  [["tierhook*"], [], "tierhook.target.down", true],
  [["sync.*"], ["*.failed"], "sync.failed", false],
  [["sync.*"], ["*.failed"], "sync.started", true],
  [["*.failed"], ["sync.*"], "sync.failed", false],
])("%j without %j wants %s: %s", (events, removed, type, expected) => {
  expect(wants(withoutEvents(withEvents({ events: [], events_excluded: [] }, events), removed), type)).toBe(expected);
});

test("an unknown event is a warning and hinders no later edit, but a typo is refused", async () => {
  const app = await startApp();
  const { warnings } = await app.ok("PUT", "/api/config", bus('events = ["quota.low"]'));
  expect(warnings).toEqual([expect.stringContaining('"quota.low" matches no event that is known yet')]);
  await app.ok("PUT", "/api/webhooks", { ...(await app.ok("GET", "/api/webhooks")), enabled: false });
  for (const typo of ["sync.faild", "snyc.*", "Sync.Failed", "*.faield", "sync.failed,sync.started"]) {
    const { body } = await app.call("PUT", "/api/config", bus(`events = ["${typo}"]`));
    expect(body).toMatchObject({ status: 422, detail: expect.stringContaining("Did you mean") });
  }
});

test.each([
  ["# mine[[webhooks.targets]]name = 'bus'", /--data-binary/],
  ["[[webhook.targets]]\nname = 'bus'", /"webhook"/],
  ["[[accounts]]\nemail = 'a@b.c'\n[[webhook.targets]]\nname = 'bus'", /"webhook"/],
  ["[general]\nlog = 1", /only "general"/],
])("%j is refused with its cause", async (text, cause) => {
  const { body } = await (await startApp()).call("PUT", "/api/config", text);
  expect(body).toMatchObject({ status: 422, detail: expect.stringMatching(cause) });
});

test("only a file or a block that names allow_private_addresses changes it, and a removed secret is a caution", async () => {
  const app = await startApp();
  await app.ok("PUT", "/api/config", bus('events = "*"\nauth = { mode = "bearer", token = "a-long-token" }'));
  await app.ok("PUT", "/api/webhooks", { ...(await app.ok("GET", "/api/webhooks")), allow_private_addresses: false });
  const { cautions } = await app.ok("PUT", "/api/config", bus('events = "*"'));
  expect(cautions).toContainEqual(expect.stringContaining('auth.token of "bus" at global will be removed'));
  await app.ok("PUT", "/api/config", "[webhooks]");
  for (const block of [{}, { allow_private_addresses: null }]) await app.ok("PUT", "/api/webhooks", block);
  expect(await app.ok("GET", "/api/webhooks")).toEqual({ allow_private_addresses: false });
  await app.ok("PUT", "/api/config", "[webhooks]\nallow_private_addresses = true");
  expect(await app.ok("GET", "/api/webhooks")).toEqual({ allow_private_addresses: true });
});
