import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { edited } from "@/cli/target-edits";
import { EXAMPLE_TOML_FILE } from "@/tests/support/examples";
import { hosted, installOnTestCluster } from "@/tests/support/served";
import { startReceiver } from "@/tests/support/start-receiver";

const DOCUMENTS = "pair:3f7a1c68-2d4e-4f0b-9a11-8c5e6b0d2a94";

test("explains a file with no server", async () => {
  const { tierhook, refusal, root } = await installOnTestCluster();
  const table = await tierhook("config", "explain", EXAMPLE_TOML_FILE, "--scope", DOCUMENTS);
  expect(table).toMatch(/TARGET +GLOBAL +ACCOUNT +PAIR +RESULT/);
  expect(table).toMatch(/ops-bus +defines it +sets headers +events: deletion.blocked +gets deletion.blocked/);
  expect(table).toContain(`dropped: disabled at ${DOCUMENTS}`);
  writeFileSync(join(root, "bad.toml"), '[[webhooks.targets]]\nname = "a"\nurll = 1\n[[webhooks.targets]]\nname = "b"');
  expect(await refusal("config", "explain", "bad.toml")).toMatch(/urll.*\nerror: /s);
  expect(await refusal("config", "explain", "absent.toml")).toBe("error: absent.toml does not exist.\n");
});

test("imports after a preview, lists what fires, and exports what imports as no change", async () => {
  const { tierhook, json, root } = await hosted({ CDS_OPS_TOKEN: "set", CDS_AUDIT_KEY: "set", NAS_KEY: "set" });
  copyFileSync(EXAMPLE_TOML_FILE, join(root, "config.toml"));
  expect(await tierhook("config", "import", "config.toml", "--dry-run")).toMatch(/\+ photo-indexer.*dry run/s);
  expect(await tierhook("webhook", "list")).toBe("global\nNo targets.\n");
  await tierhook("config", "import", "config.toml");

  const listed = await tierhook("webhook", "list");
  expect(listed).toMatch(/Documents.*photo-indexer +http:\/\/127.0.0.1:9900 +custom.*Photos/s);
  expect(await tierhook("webhook", "list", "--explain", "--scope", DOCUMENTS)).toBe(
    await tierhook("config", "explain", EXAMPLE_TOML_FILE, "--scope", DOCUMENTS),
  );
  writeFileSync(join(root, "export.toml"), await tierhook("config", "export"));
  expect(await json("config", "import", "export.toml")).toMatchObject({ changed: false });
});

test("adds, overrides, tests and removes a target, and keeps its secret meanwhile", async () => {
  const { tierhook, refusal, run, ok } = await hosted();
  const receiver = await startReceiver();
  await ok("POST", "/api/pairs", { uid: "a/b c", label: "Photos\u202e" });
  const pair = ["--scope", "pair:a/b c"];
  const auth = ["--set", "auth.mode=bearer", "--set", "auth.token=12345678", "--set", "signature.scheme=standard"];
  const added = await tierhook("webhook", "add", "hook", "--url", receiver.url, "--events", "sync.*", ...auth);
  expect(added).toMatch(/shown this once: whsec_/);
  expect(await refusal("webhook", "add", "hook", ...pair)).toContain("webhook update");
  expect(await refusal("webhook", "remove", "hook", ...pair)).toContain("enabled=false");
  expect(await refusal("webhook", "update", "hook", "--set", "max_atempts=3")).toContain("max_attempts");

  await tierhook("webhook", "update", "hook", "--set", "max_attempts=3");
  await tierhook("webhook", "update", "hook", ...pair, "--header", "X-Room: attic");
  const shown = await tierhook("webhook", "show", "hook", ...pair);
  expect(shown).toMatch(/headers +pair:a\/b c +X-Room=attic\nauth +global +mode=bearer token=\(set\)/);
  expect(await tierhook("webhook", "test", "hook", ...pair)).toContain("answered 200");
  expect(receiver.requests[0].headers).toMatchObject({ authorization: "Bearer 12345678", "x-room": "attic" });
  receiver.respond = () => 401;
  expect(await run(["webhook", "test", "hook"])).toMatchObject({ code: 1, stderr: expect.stringContaining("401") });

  for (const flags of [[], ["--json"]]) {
    expect(await tierhook("webhook", "list", ...flags)).toContain("Photos\\u202e");
  }
  expect(await refusal("webhook", "remove", "hook")).toContain("pair:a/b c");
  await tierhook("webhook", "remove", "hook", "--remove-dependants");
  expect(await refusal("webhook", "show", "hook")).toContain('no target "hook"');
}, 120_000);

test("adds a pair and a phone with nothing to tune, and says what an edit would cost", async () => {
  const { tierhook, run } = await hosted();
  await tierhook("account", "add", "gdrive", "me@example.com");
  expect(await tierhook("pair", "add", "Music", "--uid", "m", "--account", "me@example.com")).toMatch(
    /pair:m.*nobody/s,
  );
  expect(await tierhook("pair", "list")).toMatch(/Music +pair:m +me@example.com/);

  const phone = [
    "--url",
    "http://127.0.0.1:1/t",
    "--format",
    "ntfy",
    "--set",
    "auth.mode=bearer",
    "--set",
    "auth.token=t",
  ];
  const times = ["--set", "remind_seconds=900", "--set", "delay_seconds=600"];
  expect(await tierhook("webhook", "add", "phone", ...phone, ...times)).toContain("from everywhere (only problems)");
  expect(await tierhook("webhook", "show", "phone")).toMatch(/is delayed.*10 min.*remind_seconds +global +900/s);
  const moved = await run(["webhook", "update", "phone", "--scope", "pair:m", "--url", "http://127.0.0.1:2/t"]);
  expect(moved.stderr).toMatch(/^caution: .*the authentication, given for another host, to http:\/\/127.0.0.1:2/);
  expect(await tierhook("webhook", "update", "phone", "--set", "url_env=PHONE_URL")).toContain("Updated");

  await tierhook("pair", "remove", "m");
  await tierhook("account", "remove", "gdrive", "me@example.com");
  expect(await tierhook("pair", "list")).toBe("No pairs.\n");
}, 120_000);

const bearer = { mode: "bearer", token: null, token_set: true };

test.each([
  [
    {},
    { set: ["enabled=false", "when=true", "batch.max_events=5"] },
    { enabled: false, when: "true", batch: { max_events: 5 } },
  ],
  [
    {},
    { set: ["events_add=a.b, c.*"], url: "http://nas/?a=b" },
    { events_add: ["a.b", "c.*"], url: "http://nas/?a=b" },
  ],
  [{ auth: bearer }, { set: ["auth.token_env=T"] }, { auth: { mode: "bearer", token_env: "T" } }],
  [{ auth: bearer }, { set: ["auth.username=7", "auth.mode=basic"] }, { auth: { mode: "basic", username: "7" } }],
  [{ auth: bearer }, { set: ["auth.mode=bearer"] }, { auth: bearer }],
  [{ auth: bearer }, { unset: ["auth.token"] }, { auth: { mode: "bearer", token: null } }],
  [
    { headers: { A: "1", B: "2" }, ordered: true },
    { header: ["a: x:y"], unset: ["headers.b", "ordered"] },
    { headers: { a: "x:y" } },
  ],
])("flags change %j with %j", (entry, flags, expected) => {
  expect(JSON.parse(JSON.stringify(edited(entry, flags)))).toEqual(expected);
});

test("--events may be repeated", async () => {
  const { json } = await hosted();
  const flags = ["--url", "http://127.0.0.1:1/", "--events", "sync.*,file.*", "--events", "deletion.blocked"];
  expect((await json("webhook", "add", "hook", ...flags)).targets[0].events).toEqual([
    "sync.*",
    "file.*",
    "deletion.blocked",
  ]);
});

test("quiet hours can be given as a span, and their days as a list", () => {
  const set = ["quiet_hours=22:00-07:00", "quiet_hours.days=mon,tue", "min_level=problem", "collapse_seconds=0"];
  expect(edited({ name: "phone" }, { set })).toEqual({
    name: "phone",
    quiet_hours: { from: "22:00", to: "07:00", days: ["mon", "tue"] },
    min_level: "problem",
    collapse_seconds: 0,
  });
});

test("adds and removes an event type, and warns of a pair that nobody hears of", async () => {
  const { tierhook, refusal } = await hosted();
  await tierhook("event-type", "add", "order.payd", "--description", "A slip");
  expect(await tierhook("event-type", "list")).toMatch(/order.payd +added +A slip/);
  await tierhook("event-type", "remove", "order.payd");
  expect(await refusal("event-type", "remove", "order.payd")).toMatch(/no event type order.payd/);
  await tierhook("emit", "door.open", "--pair", "shed", "--title", "Door open", "--level", "error");
  expect(await tierhook("webhook", "coverage")).toMatch(/shed +NOBODY.*in 1 pair/s);
});
