import { expect, test } from "vitest";
import { transportOf } from "@/lib/transport/sender";
import { startReceiver } from "@/tests/support/start-receiver";
import { startSender, targetOf, WHSEC } from "./support";

test.each([
  [{}, { Authorization: "Basic <credentials>" }],
  [{ auth: { mode: "basic", username: "u", password: "marker" } }, { Authorization: "Basic <credentials>" }],
  [{ auth: { mode: "bearer", token: "marker" } }, { Authorization: "Bearer <token>" }],
  [{ auth: { mode: "custom", header: "X-Key", value: "marker" } }, { "X-Key": "<secret>" }],
  [{ auth: { mode: "jwt", algorithm: "HS256", key: "marker" } }, { Authorization: "Bearer <jwt>" }],
  [{ signature: { secret: "marker", algorithm: "sha512" } }, { "X-CDS-Signature": "sha512=<signature>" }],
  [{ signature: { scheme: "standard", secret: WHSEC } }, { "Webhook-Signature": "v1,<signature>" }],
])("previews %j as it is sent, with placeholders", async (fields, placeholders) => {
  const receiver = await startReceiver();
  const url = `${receiver.url.replace("//", "//bob:marker@")}/a/../b`;
  const target = targetOf(url, { headers: { "X-Tenant": "work" }, ...fields });
  await startSender()(target);
  const { host, connection, "content-length": length, ...sent } = receiver.requests[0].headers;

  const preview = transportOf(target).preview(target, { url, contentType: "application/json", body: "{}" }, "evt_1");
  expect(preview.url).toBe(`${receiver.url}/a/../b`);
  expect(preview.headers).toMatchObject(placeholders);
  const shown = Object.entries(preview.headers).map(([name, value]) => [
    name.toLowerCase(),
    value.includes("<") ? expect.any(String) : value,
  ]);
  expect(sent).toEqual(Object.fromEntries(shown));
  expect(JSON.stringify(preview)).not.toContain("marker");
});
