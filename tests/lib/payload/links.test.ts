import { describe, expect, test } from "vitest";
import { FORMATS } from "@/lib/payload/formats";
import { addressesIn } from "@/lib/payload/links";
import { PEOPLE_FORMATS, pathFor } from "./stand-ins";
import { render, stored, target } from "./support";

const RUNBOOK = "https://wiki.example.com/run_books/Disk_(full)?host=nas&disk=sda#step-2";
const SILENCE = "http://nas:9093/#/silences/new?filter=%7Balertname%3D%22Down%22%7D";
const ACKNOWLEDGE = `https://hook.example.com/ack/${"a-b_c".repeat(40)}`;

const fieldsOf = (format) => ({ format, url: `http://127.0.0.1${pathFor(format)}` });
const textOf = (format, { body }) => {
  if (format === "email") return body;
  const { message, content, text, body: matrix } = JSON.parse(body);
  return message ?? content ?? text ?? matrix;
};
const renderMessage = (format, message) => FORMATS[format].render(target(fieldsOf(format)).url, message, "id");

test.each([
  [`See ${RUNBOOK}, or (${SILENCE}).`, [RUNBOOK, SILENCE]],
  [
    "**https://a.example/x** [y](http://[::1]:80/z) <https://b.example/夏>",
    ["https://a.example/x", "http://[::1]:80/z", "https://b.example/夏"],
  ],
  ["https:// ftp://a.example www.a.example", []],
])("the addresses in %s", (text, addresses) => {
  expect(addressesIn(text)).toEqual(addresses);
});

describe.each([...PEOPLE_FORMATS, "email"])("%s", (format) => {
  const shown = (event) => textOf(format, render(event, fieldsOf(format)));

  test("an address in a sender's words opens and copies", () => {
    const events = [
      stored("a.b", {}, { message: `Runbook: ${RUNBOOK}\nSilence: ${SILENCE}` }),
      stored("a.b", { runbook: RUNBOOK, silence: SILENCE }),
    ];
    for (const event of events) {
      const addresses = addressesIn(shown(event)).map(decodeURIComponent);
      expect(addresses).toEqual([RUNBOOK, SILENCE].map(decodeURIComponent));
    }
  });

  test("one in a file's name does not", () => {
    const text = shown(stored("file.uploaded", { path: "www.a.example https://b.example" }));
    expect(text).toContain("b.example");
    expect(text).not.toMatch(/www\.|:\/\//);
  });

  test.each([undefined, `https://a.example/${"l".repeat(1980)}`])("Acknowledge survives a cut %#", (link) => {
    const message = { title: "夏".repeat(250), body: '夏"*&'.repeat(5000), level: "urgent", link };
    const request = renderMessage(format, { ...message, acknowledge: ACKNOWLEDGE });
    expect(request.body).toContain("Acknowledge");
    expect(request.body).toContain(ACKNOWLEDGE);
    expect(renderMessage(format, message).body).not.toContain("Acknowledge");
    const { most = Infinity, unit } = FORMATS[format].limit ?? {};
    const text = textOf(format, request);
    expect(unit === "bytes" ? Buffer.byteLength(text) : text.length).toBeLessThanOrEqual(most);
  });
});

test.each([
  ["discord", "\\[a\\](<https://a.example/__b__/%40everyone>) \\*\\*c\\*\\*"],
  ["slack", "[a]·(https://a.example/%5F%5Fb%5F%5F/%40everyone) ∗∗c∗∗"],
  ["apprise", "[a]·(https://a.example/%5F%5Fb%5F%5F/%40everyone) ∗∗c∗∗"],
  ["telegram", "[a](https://a.example/__b__/%40everyone) **c**"],
  ["matrix", "[a](https://a.example/__b__/%40everyone) **c**"],
])("in %s, an address carries no markup or mention", (format, written) => {
  const event = stored("a.b", {}, { message: "[a](https://a.example/__b__/@everyone) **c**" });
  expect(textOf(format, render(event, fieldsOf(format))).replaceAll("\u200b", "·")).toContain(written);
});

test("each service gets the links in its own way", () => {
  const message = { title: "Down", body: SILENCE, level: "urgent", link: "https://nas.lan/", acknowledge: ACKNOWLEDGE };
  const sent = (format, more = {}) => JSON.parse(renderMessage(format, { ...message, ...more }).body);
  expect(sent("ntfy")).toMatchObject({
    click: message.link,
    actions: [{ action: "http", method: "POST", label: "Acknowledge", url: ACKNOWLEDGE, clear: true }],
  });
  const crowded = { title: "夏".repeat(250), body: "x".repeat(5000), link: `https://a.lan/${"l".repeat(3400)}` };
  expect(Buffer.byteLength(JSON.stringify(sent("ntfy", crowded)))).toBeLessThan(8192);
  expect(sent("pushover")).toMatchObject({
    url: ACKNOWLEDGE,
    url_title: "Acknowledge",
    message: `${SILENCE}\n${message.link}`,
  });
  expect(
    sent("slack")
      .blocks.slice(2)
      .map(({ text }) => text.text),
  ).toEqual([`<${SILENCE}|Open nas:9093>`, "<https://nas.lan/|Open nas.lan>", `<${ACKNOWLEDGE}|Acknowledge>`]);
  const { html } = renderMessage("email", message).mail;
  expect(html).toContain(`<a href="${ACKNOWLEDGE}">Acknowledge</a>`);
  expect(html).toContain(`<a href="${SILENCE}">${SILENCE}</a>`);
});

test("a template reads the link that acknowledges", () => {
  const framing = { acknowledge: ACKNOWLEDGE };
  const fields = { format: "template", template: "{{ message.acknowledge }}", content_type: "text/plain" };
  expect(render(stored("a.b", {}, { framing }), fields).body).toBe(ACKNOWLEDGE);
});
