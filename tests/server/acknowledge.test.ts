import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { startRunning } from "@/tests/support/running";

const TOKEN = "dG9rZW4tb2YtYS1tZXNzYWdl";
const report = (alert, level = "problem") => ({ event: "nas.alert", level, title: alert, source: { alert } });

/** Three open problems, and the link of a message that told of the first two. */
async function startWithLink() {
  const app = await startRunning({ phone: { format: "ntfy" } }, { worker: false });
  await app.post([report("array"), report("fan"), report("untold")]);
  await app.sql(
    `insert into ack_links select $1, $2, '<b>2</b> problems', jsonb_object_agg(id, level), now() + interval '7 days'
     from problems where title <> 'untold'`,
    [createHash("sha256").update(TOKEN).digest("base64url"), (await app.lane("phone")).id],
  );
  const visit = (method, token = TOKEN) =>
    app.call(method, `/ack/${token}`, undefined, { token: null, headers: { origin: "https://ntfy.example" } });
  const acknowledged = async () =>
    (await app.sql("select title from problems where acknowledged_at is not null order by id")).map(
      ({ title }) => title,
    );
  return { ...app, visit, acknowledged };
}

test("a GET shows the message's title and changes nothing, and a bare POST acknowledges its problems", async () => {
  const app = await startWithLink();
  const page = await app.visit("GET");
  expect(page.text).toMatch(/&lt;b&gt;2&lt;\/b&gt; problems.*<form method="post">/s);
  expect(page.text).not.toMatch(/array|fan|<script/);
  expect([(await app.visit("HEAD")).status, (await app.visit("PUT")).status]).toEqual([200, 405]);
  expect(await app.acknowledged()).toEqual([]);

  for (const _ of ["a press", "a second one"]) {
    const { status, headers } = await app.visit("POST");
    expect([status, headers.get("access-control-allow-origin")]).toEqual([200, "*"]);
  }
  expect(await app.acknowledged()).toEqual(["array", "fan"]);
  const audit = await app.ok("GET", "/api/audit?action=problem");
  expect(audit.items.map(({ actor }) => actor)).toEqual(Array(2).fill("link sent to global|phone"));
  expect(JSON.stringify(audit)).not.toContain(TOKEN);
});

test("it does not acknowledge what has become urgent since, and says so", async () => {
  const app = await startWithLink();
  await app.post(report("array", "urgent"));
  expect(await app.visit("POST")).toMatchObject({ status: 409, text: expect.stringContaining("has become urgent") });
  expect(await app.acknowledged()).toEqual(["fan"]);
});

test("a wrong, changed or expired link, and a removed target's, all get the same refusal", async () => {
  const app = await startWithLink();
  const refusals = [];
  const refuse = async (token?) => refusals.push(await app.visit("GET", token), await app.visit("POST", token));
  for (const token of ["", "%", TOKEN.slice(1), `${TOKEN}A`, TOKEN.toLowerCase()]) await refuse(token);
  await app.sql("update ack_links set expires_at = now()");
  await refuse();
  await app.sql("update ack_links set expires_at = 'infinity'");
  await app.configure({});
  await refuse();
  expect([...new Set(refusals.map(({ status, text }) => `${status} ${text}`))]).toEqual([
    expect.stringMatching(/^404 /),
  ]);
  expect(await app.acknowledged()).toEqual([]);
});
