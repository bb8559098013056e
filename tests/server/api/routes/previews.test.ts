import { expect, test } from "vitest";
import { startApp } from "@/tests/support/app";
import { EXAMPLE_EVENTS } from "@/tests/support/examples";

const REQUEST = "/api/previews/request";
const CONDITION = "/api/previews/condition";

test("lists the envelope's versions", async () => {
  const app = await startApp();
  expect((await app.ok("GET", "/api/event-versions")).items).toMatchObject([
    { version: 2, default: false, sunset: null },
    { version: 1, default: true, sunset: null },
  ]);
});

test("previews a draft that is hardly begun, and one for people", async () => {
  const app = await startApp();
  const plain = await app.ok("POST", REQUEST, { target: { auth: { mode: "bea" } }, event: "backup.done" });
  expect(plain).toMatchObject({ content_type: "application/json", message: null, holds: true });
  expect(JSON.parse(plain.body).event).toBe("backup.done");

  const target = { format: "ntfy", url: "http://127.0.0.1/phone", include_paths: false, when: "data.errors > 0" };
  const preview = await app.ok("POST", REQUEST, { target });
  expect(preview).toMatchObject({ url: "http://127.0.0.1/", holds: true, message: { level: "urgent" } });
  expect(JSON.parse(preview.body)).toMatchObject({ topic: "phone", title: preview.message.title });
  expect(JSON.stringify(preview)).not.toMatch(/Documents|landlord/);
});

test("previews a stored event without damage", async () => {
  const app = await startApp();
  const data = '{"2":9007199254740993,"1":"\\u0000\\ud83d"}';
  await app.ok("POST", "/api/events", `{"event":"x.y","event_id":"one","data":${data}}`);
  const { body } = await app.ok("POST", REQUEST, { target: { schema_version: 2 }, event_id: "one" });
  expect(body).toContain(`"id":"one","source":{},"scope":{},"data":${data}`);
  expect((await app.call("POST", REQUEST, { target: {}, event_id: "two" })).status).toBe(404);
});

test("previews a stored event with its pair's configured label, as it would be sent", async () => {
  const app = await startApp();
  await app.ok("POST", "/api/pairs", { uid: "a", label: "Taxes" });
  await app.ok("POST", "/api/events", {
    event: "sync.failed",
    event_id: "one",
    scope: { pair_id: "a", pair_label: "/tmp" },
  });
  const { body, message } = await app.ok("POST", REQUEST, { target: { format: "ntfy" }, event_id: "one" });
  for (const text of [body, JSON.stringify(message)]) expect(text).toContain("Taxes");
});

test("a refusal names the field", async () => {
  const app = await startApp();
  for (const [route, body, path] of [
    [REQUEST, { target: { format: "template", template: "\n{% if %}" } }, "target.template"],
    [
      REQUEST,
      { target: { format: "template", template: "{% if data.breaches %}no{% else %}1{% endif %}" } },
      "target.template",
    ],
    [REQUEST, { target: { format: "ntfy", url: "http://127.0.0.1" } }, "target.url"],
    [REQUEST, { target: { max_files_per_event: -1 } }, "target.max_files_per_event"],
    [REQUEST, { target: {}, event_id: "\0" }, "event_id"],
    [CONDITION, { when: "data.errors >" }, "when"],
  ]) {
    expect(await app.call("POST", route, body)).toMatchObject({ status: 422, body: { errors: [{ path }] } });
  }
});

test("tries a condition on the latest events of the target's types and scope", async () => {
  const app = await startApp();
  await app.ok("POST", "/api/events", `[${EXAMPLE_EVENTS.join(",")}]`);
  const tried = async (draft) => {
    const { items } = await app.ok("POST", CONDITION, { when: "data.uploaded > 1", ...draft });
    return items.map(({ event_id, holds }) => `${Number(event_id.slice(-2))}${holds ? "+" : "-"}`).join(" ");
  };
  expect(await tried({ events: ["sync.*"] })).toBe("9- 4+ 2+ 1-");
  expect(await tried({ events: ["sync.*"], events_excluded: ["sync.failed"], limit: 2 })).toBe("9- 2+");
  expect(await tried({ scope: "pair:490e6301-dee0-5ba6-85b6-3b96662ef1c5" })).toBe("7- 4+ 2+");
  expect(await tried({ scope: "account:gdrive:Work@example.com", limit: 2 })).toBe("8+ 7-");
  const { items } = await app.ok("POST", CONDITION, { when: "true", events: ["sync.failed"] });
  expect(items).toMatchObject([{ event: "sync.failed", pair: { label: "/home/me/Photos" } }]);
});

test("previews are for admins", async () => {
  const app = await startApp();
  const { token } = await app.ok("POST", "/api/tokens", { name: "ops", role: "operator" });
  expect((await app.call("POST", REQUEST, { target: {} }, { token })).status).toBe(403);
  expect((await app.call("POST", CONDITION, { when: "true" }, { token })).status).toBe(403);
});
