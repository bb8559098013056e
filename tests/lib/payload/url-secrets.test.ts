import { expect, test } from "vitest";
import { maskUrl, shownUrl, URL_MASK, unmaskUrl } from "@/lib/payload/url-secrets";
import { transportOf } from "@/lib/transport/sender";
import { DELETION, render, target } from "./support";

/** The secrets are in angle brackets. */
const URLS = [
  ["telegram", "https://api.telegram.org/bot<123456:AAE-x_1>/sendMessage?chat_id=12345"],
  ["telegram", "http://bots.lan/bot<123456:AAE-x_1>/sendMessage?chat_id=@news"],
  ["template", "https://api.telegram.org/bot<123456:AAE-x_1>/sendPhoto"],
  ["gotify", "https://gotify.example.com/message?token=<AbC.d-e>"],
  ["pushover", "https://api.pushover.net/1/messages.json?token=<azGDORe>&user=<uQiRzpo>&device=phone"],
  ["template", "https://api.pushover.net/1/messages.json?user=<uQiRzpo>"],
  ["slack", "https://hooks.slack.com/services/<T000/B000/XXXX>"],
  ["slack", "http://chat.lan/<s3cr3t>"],
  ["template", "https://hooks.slack.com/triggers/<T000/123/abcdef>"],
  ["template", "https://chat.example.com/hooks/<xk3b9dqe7tgnfbz1rjyu4wo8ha>"],
  ["discord", "https://discord.com/api/webhooks/1234/<tok-EN_1>?thread_id=7"],
  ["template", "https://discord.com/api/v10/webhooks/1234/<tok-EN_1>/slack"],
  ["ntfy", "https://ntfy.sh/my-topic?auth=<QmVhcmVy>"],
  ["matrix", "https://m.example.com/_matrix/client/v3/rooms/!r:example.com?access_token=<syt_abc>"],
  ["envelope", "https://bob:<p%40ss:w0rd>@example.com/a@b?sig=<Zm9v>&API_KEY=<k-123>&page=2"],
  ["envelope", "http://homeassistant.local:8123/api/webhook/<-Xy3kq>"],
  ["envelope", "https://<ghp_token>@example.com/"],
  ["envelope", "https://example.com/hooks/sync?user=bob&monkey=1&key={{ event_id }}&to=a:b@c"],
  ["envelope", "mqtt://me@home:<hunter2>@broker.local/home"],
].map(([format, marked]) => ({
  format,
  url: marked.replace(/[<>]/g, ""),
  masked: marked.replace(/<.*?>/g, URL_MASK),
  secrets: marked.match(/(?<=<).*?(?=>)/g) ?? [],
}));

test.each(URLS)("masks $url as $format, and puts the secrets back", ({ format, url, masked }) => {
  expect(maskUrl(url, format)).toBe(masked);
  expect(maskUrl(masked, format)).toBe(masked);
  expect(unmaskUrl(masked, url, format)).toBe(url);
});

test("puts each secret back in its own place when the rest is edited, and keeps one that is typed anew", () => {
  const base = "https://api.pushover.net/1/messages.json";
  const stored = `${base}?token=T&user=U`;
  expect(unmaskUrl(`${base}?user=${URL_MASK}&sound=bike&token=${URL_MASK}`, stored)).toBe(
    `${base}?user=U&sound=bike&token=T`,
  );
  expect(unmaskUrl(`${base}?token=new&user=${URL_MASK}&key=${URL_MASK}`, stored)).toBe(
    `${base}?token=new&user=U&key=${URL_MASK}`,
  );
});

test.each(URLS)("a preview made from the masked $url has no secret", ({ format, url, masked, secrets }) => {
  const fields = { format, template: format === "template" ? "{}" : undefined };
  const { body } = render(DELETION, { ...fields, url: masked });
  const preview = transportOf({ url }).preview(target({ ...fields, url }), render(DELETION, { ...fields, url }), "e-1");
  expect(preview.url).not.toBe("");
  for (const secret of secrets) expect(JSON.stringify([body, preview])).not.toContain(secret);
});

test("of a URL from a variable, a preview shows the origin alone", () => {
  const shown = (url) => shownUrl({ url, url_env: "PHONE_URL" });
  expect(["https://me:p@ss@ntfy.lan:81/topic?a=b", "topic", ""].map(shown)).toEqual([
    "https://ntfy.lan:81/hidden",
    "",
    "",
  ]);
});
