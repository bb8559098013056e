import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addTarget, hosted, installOnTestCluster } from "@/tests/support/served";
import { startReceiver } from "@/tests/support/start-receiver";

test("emit hands over every value intact, from a file with a byte-order mark, CRLF and blank lines", async () => {
  const install = await hosted();
  const receiver = await startReceiver();
  await addTarget(install, "hook", receiver.url);
  const data = '{"z":9007199254740993,"1":"\\u0000\\ud83d\u2028é"}';
  const line = (id) => `{"event":"a.b","event_id":"${id}","data":${data}}`;
  writeFileSync(join(install.root, "events.jsonl"), `\uFEFF${line("one")}\r\n\r\n  \n${line("two")}`);

  expect(await install.json("emit", "--file", "events.jsonl")).toMatchObject({
    accepted: 2,
    event_ids: ["one", "two"],
  });
  expect(await install.tierhook("emit", "--file", "events.jsonl")).toContain("Left out 2");
  await install.tierhook("emit", "a.b", "--data", data, "--id", "three", "--pair", "p");
  await expect.poll(() => receiver.ids()).toEqual(["one", "two", "three"]);
  for (const { text } of receiver.requests) expect(text).toContain(`"data":${data}`);
});

test("emit names a bad line, and says how far it got", async () => {
  const install = await hosted();
  const emit = async (input) => (await install.run(["emit", "--file", "-"], { input })).stderr;
  expect(await emit('{"event":"a.b"}\n\n{"event":')).toMatch(/Line 3 is not JSON.*No event was accepted/s);
  expect(await emit(`${'{"event":"a.b"}\n'.repeat(1001)}{"data":{}}`)).toMatch(
    /Line 1002: event: .*Lines 1 to 1000 were/s,
  );
  expect(await emit(Buffer.from('{"event":"\xe9"}', "latin1"))).toContain("Line 1 of the file is not valid UTF-8");
});

test("status shows the failure, and replay sends exactly what the filter matches", async () => {
  const install = await hosted();
  const { tierhook, json, run, refusal } = install;
  const receiver = await startReceiver(() => 400);
  await addTarget(install, "hook", receiver.url);
  expect(await tierhook("status")).toContain("All is well.");
  const events = ["a.x", "a.y", "b.x"].map((event) => ({ event, event_id: event }));
  await install.ok("POST", "/api/events", events);
  await expect.poll(async () => (await install.ok("GET", "/api/status")).totals.dead_letter).toBe(3);

  expect(await run(["status"])).toMatchObject({ code: 3, stdout: expect.stringMatching(/hook.*Needs attention/s) });
  expect(await tierhook("deliveries", "list", "--limit", "2")).toMatch(/b\.x +hook +dead_letter.*There are more/s);
  const { items } = await json("deliveries", "list", "--event-id", "b.x", "--since", "1h");
  expect(await tierhook("deliveries", "show", items[0].id)).toMatch(/ATTEMPT.*400/s);
  expect(await refusal("deliveries", "replay", "--target", "")).toContain("no target");
  expect(await refusal("deliveries", "replay", "--event", "")).toContain("event");

  receiver.respond = () => 200;
  const filter = ["--target", "hook", "--event", "a.*"];
  const counted = await run(["deliveries", "replay", ...filter, "--dry-run"]);
  expect(counted.stdout).toBe("Would replay 2 deliveries.\n");
  const [, id] = /--counted (\d+)/.exec(counted.stderr);
  expect(await tierhook("deliveries", "replay", "--counted", id)).toBe("Replayed 2 deliveries.\n");
  expect(await json("deliveries", "discard", items[0].id)).toMatchObject({ matched: 1, state: "done" });
  await expect.poll(() => receiver.ids().slice(3)).toEqual(["a.x", "a.y"]);
  await expect.poll(async () => (await run(["status"])).code).toBe(0);
}, 120_000);

test("stop holds events back, and resume can send them", async () => {
  const install = await hosted();
  const receiver = await startReceiver();
  await addTarget(install, "hook", receiver.url);
  const stopOne = async (id) => {
    await install.tierhook("stop");
    await install.tierhook("emit", "sync.completed", "--id", id);
  };
  await stopOne("first");
  expect(await install.tierhook("stop", "--mode", "data")).toMatch(/^All sending.*--replace/s);
  const [, advice] = /1 dead letter.*tierhook (deliveries replay .*)\n/s.exec(await install.tierhook("resume"));
  expect(receiver.ids()).toEqual([]);
  await stopOne("second");
  expect(await install.tierhook("resume", "--replay")).toContain("Replayed 1");
  expect(await install.tierhook(...advice.split(" "))).toContain("Replayed 1");
  await expect.poll(() => receiver.ids()).toEqual(["second", "first"]);
});

test("a wrong call exits 2, and a server that is not there exits 1", async () => {
  const { run, refusal, start } = await installOnTestCluster();
  for (const args of [["nonsense"], ["emit"], ["emit", "a.b", "--data", "{"], ["webhook", "list", "--scope", "x"]]) {
    expect(await run(args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("error:") });
  }
  expect(await refusal("status")).toContain("No server has run");
  await (await start("web")).stop();
  expect(await refusal("status")).toMatch(/does not answer at http:\/\/127.0.0.1/);
});
