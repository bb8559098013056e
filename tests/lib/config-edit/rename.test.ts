import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadManagedFile } from "@/lib/config-edit/managed";
import { startOutbox, target } from "@/tests/support/outbox";
import { gate, idsOf, numbered, startRunning } from "@/tests/support/running";
import { tempDir } from "@/tests/support/temp-dir";

const rename = (app, id, name) => app.call("POST", `/api/targets/${id}/rename`, { name });
const keys = async (app) => (await app.sql("select target_key from lanes order by id")).map((lane) => lane.target_key);

async function addPair(app, uid, block) {
  await app.ok("POST", "/api/pairs", { uid, label: uid });
  await app.ok("PUT", `/api/pairs/${uid}/webhooks`, block);
}

test("a rename under way loses and repeats nothing, and the secret stays", async () => {
  const held = gate();
  const auth = { mode: "bearer", token: "kept-secret" };
  const app = await startRunning({ hook: { ordered: true, auth } }, { respond: held.respond });
  await app.post(numbered(3));
  await expect.poll(() => held.waiting.length).toBe(1);
  const { id } = await app.lane();
  expect((await rename(app, id, "nas")).body).toMatchObject({ id: String(id), target_key: "global|nas" });
  held.open();
  await app.reaches(Array(3).fill("delivered"), "nas");
  expect(app.receiver.ids()).toEqual(idsOf(numbered(3)));
  expect(app.receiver.requests.at(-1).headers.authorization).toBe("Bearer kept-secret");
});

test("every level follows, also a deleted one, and a removed target of the new name keeps its dead letters", async () => {
  const app = await startOutbox();
  await addPair(app, "own", { targets: [{ name: "a", url: "http://127.0.0.1:9/own" }] });
  await addPair(app, "private", { targets: [{ name: "a", include_paths: false }] });
  const event = { type: "file.uploaded", pair_uid: "private", data: '{"path":"taxes.pdf"}' };
  const [waiting, dead] = await app.seed([{}, { lane: "b", state: "dead_letter" }], event);
  await app.ok("DELETE", "/api/pairs/private");
  const id = await app.laneId("pair:own|a");
  expect((await rename(app, id, "b")).status).toBe(409);
  expect((await rename(app, id, "a|b")).status).toBe(422);
  await app.ok("PUT", "/api/webhooks", { targets: [target("a")] });

  expect((await rename(app, id, "b")).status).toBe(200);
  expect(await keys(app)).toEqual(["global|b", expect.stringContaining("global|b (removed"), "pair:own|b"]);
  const { state, request } = await app.delivery(waiting);
  expect(state).toBe("pending");
  expect(request.body).not.toContain("taxes");
  expect((await app.call("POST", `/api/deliveries/${dead}/replay`)).status).toBe(409);
});

test("a target of the same name in another pair is another target", async () => {
  const app = await startOutbox([]);
  for (const uid of ["one", "two"]) await addPair(app, uid, { targets: [target("a", { define: true })] });
  await rename(app, await app.laneId("pair:one|a"), "b");
  expect(await keys(app)).toEqual(["pair:one|b", "pair:two|a"]);
});

test("a mute follows its target's new name, but never onto another target", async () => {
  const app = await startOutbox([]);
  const names = { one: "a", two: "a", three: "pager" };
  for (const [uid, name] of Object.entries(names))
    await addPair(app, uid, { targets: [target(name, { define: true, format: "ntfy" })] });
  await app.ok("POST", "/api/mutes", { target: "a", seconds: 3600 });
  async function mutedAfterRename(key, name) {
    expect((await rename(app, await app.laneId(key), name)).status).toBe(200);
    return (await app.ok("GET", "/api/mutes")).items.map((mute) => mute.target).sort();
  }
  expect(await mutedAfterRename("pair:one|a", "b")).toEqual(["a", "b"]);
  expect(await mutedAfterRename("pair:two|a", "c")).toEqual(["b", "c"]);
  expect(await mutedAfterRename("pair:two|c", "pager")).toEqual(["b", "c"]);
});

test("a new name with the same URL in a block is a rename, unless that is declined", async () => {
  const app = await startOutbox([target("a", { auth: { mode: "bearer", token: "kept-secret" } })]);
  await addPair(app, "photos", { targets: [{ name: "a", include_paths: false }] });
  const [waiting] = await app.seed([{}]);
  const [entry] = (await app.ok("GET", "/api/webhooks")).targets;
  const put = (query, fields) => app.ok("PUT", `/api/webhooks?${query}`, { targets: [{ ...entry, ...fields }] });
  const renames = [{ scope: "global", from: "a", to: "b" }];
  expect(await put("dry_run=true", { name: "b" })).toMatchObject({ changed: true, renames, levels: [], cautions: [] });
  expect((await put("dry_run=true", { name: "b", events: ["file.*"] })).cautions).toEqual([
    '1 delivery waiting for "b" will become a dead letter.',
    expect.stringContaining("Nobody will be told"),
  ]);
  await put("", { name: "b" });
  expect(await app.delivery(waiting)).toMatchObject({ state: "pending", target_name: "b" });
  expect((await app.ok("GET", "/api/pairs/photos/webhooks")).targets).toEqual([{ name: "b", include_paths: false }]);

  await put("rename=false&remove_dependants=true", { name: "c", auth: undefined });
  expect(await app.delivery(waiting)).toMatchObject({ state: "dead_letter", target_name: "b" });
});

test("a managed target is renamed in its file, and only there", async () => {
  const path = join(await tempDir(), "tierhook.toml");
  const app = await startOutbox([target("a")], { TIERHOOK_CONFIG_FILE: path });
  const load = async (name) => {
    await writeFile(path, `[[webhooks.targets]]\nname = "${name}"\nurl = "http://127.0.0.1:9/a"\nevents = ["*"]\n`);
    await loadManagedFile(app.ctx);
  };
  await load("a");
  const [waiting] = await app.seed([{}]);
  expect((await rename(app, await app.laneId("a"), "b")).body.code).toBe("managed");
  await load("b");
  expect(await app.delivery(waiting)).toMatchObject({ state: "pending", target_name: "b" });
});

test("a mute follows its target's new name, and stays for another target of the old one", async () => {
  const app = await startOutbox([]);
  const muted = async () => (await app.ok("GET", "/api/mutes")).items.map((mute) => mute.target).sort();
  const phone = target("a", { define: true, format: "ntfy", url: "http://127.0.0.1:9/topic" });
  for (const uid of ["one", "two"]) await addPair(app, uid, { targets: [phone] });
  await app.ok("POST", "/api/mutes", { target: "a", seconds: 600 });
  await rename(app, await app.laneId("pair:one|a"), "b");
  expect(await muted()).toEqual(["a", "b"]);
  await rename(app, await app.laneId("pair:two|a"), "c");
  expect(await muted()).toEqual(["b", "c"]);
});
