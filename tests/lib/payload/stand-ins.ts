// What each service accepts, after its own documentation or source. Each returns the text a person would see.
import { expect } from "vitest";

const onlyKeys = (body, keys) => expect(Object.keys(body).sort()).toEqual(keys.toSorted());

function plainText({ type, text, emoji }, limit) {
  expect({ type, emoji }).toEqual({ type: "plain_text", emoji: false });
  expect(text.length).toBeGreaterThan(0);
  expect(text.length).toBeLessThanOrEqual(limit);
  return unescapeSlack(text);
}

function unescapeSlack(text) {
  expect(text).not.toMatch(/[<>]|&(?!amp;|lt;|gt;)/);
  return text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

const SERVICES = {
  ntfy(url, body, raw) {
    expect(url.pathname).toBe("/");
    onlyKeys(body, ["topic", "title", "message", "tags", "priority"]);
    expect(body.topic).toMatch(/^[-_A-Za-z0-9]{1,64}$/);
    expect(body.title).not.toContain("=?");
    expect([1, 2, 3, 4, 5]).toContain(body.priority);
    expect(Buffer.byteLength(body.message)).toBeLessThan(4096);
    expect(Buffer.byteLength(raw)).toBeLessThan(8192);
    return `${body.title}\n${body.message}`;
  },
  gotify(url, body) {
    expect(url.pathname).toMatch(/\/message$/);
    onlyKeys(body, ["title", "message", "priority"]);
    expect(body.message).not.toBe("");
    expect(Number.isInteger(body.priority)).toBe(true);
    return `${body.title}\n${body.message}`;
  },
  slack(_url, { text, mrkdwn, blocks }) {
    expect(mrkdwn).toBe(false);
    // Mattermost and Rocket.Chat show this alone, as Markdown.
    expect(unescapeSlack(text)).toContain("\n");
    expect(text).not.toMatch(/[*~`]|\b_|_\b|[@#][\w ]|\]\(|:\w+:|^(- |\d+\. )/m);
    return blocks.map((block) => plainText(block.text, { header: 150, section: 3000 }[block.type])).join("\n");
  },
  discord(url, { content, allowed_mentions }) {
    expect(url.searchParams.getAll("wait")).toEqual(["true"]);
    expect(allowed_mentions).toEqual({ parse: [] });
    expect(content.length).toBeLessThanOrEqual(2000);
    const text = content.replace(/^\*\*(.+)\*\*\n/, "$1\n");
    expect(text.replace(/\\[^\w\s]|\\_/g, "x")).not.toMatch(
      /[\\*_~`|[\]<>#]|@everyone|@here|:\w+:|^(- |\d+\. )|discord\.gg/m,
    );
    return text.replace(/\\(.)/g, "$1");
  },
  apprise(url, { title, body, type, format }) {
    expect([url.pathname, format]).toEqual([expect.stringMatching(/^\/notify\/[\w-]{1,128}$/), "text"]);
    expect(["info", "success", "warning", "failure"]).toContain(type);
    expect(body).not.toBe("");
    // The chats behind it get the text as it is.
    expect(`${title}\n${body}`).not.toMatch(/[*~`]|[@#<][\w!]|\]\(/);
    return `${title}\n${body}`;
  },
  telegram(url, { chat_id, text, entities, parse_mode }) {
    expect(url.pathname).toMatch(/^\/bot\d+:[\w-]+\/sendMessage$/);
    expect([chat_id, parse_mode]).toEqual([expect.stringMatching(/^(-?\d+|@\w+)$/), undefined]);
    expect(text.length).toBeLessThanOrEqual(4096);
    expect(entities).toEqual([{ type: "bold", offset: 0, length: text.indexOf("\n") }]);
    expect(text).not.toMatch(/(^|[\s(<])[@#/]\w/);
    return text;
  },
  matrix(url, body, raw) {
    expect(url.pathname).toMatch(/^\/_matrix\/client\/v3\/rooms\/![^/]+\/send\/m\.room\.message\/[\w-]+$/);
    onlyKeys(body, ["msgtype", "body", "m.mentions"]);
    expect([body.msgtype, body["m.mentions"]]).toEqual([expect.stringMatching(/^m\.(text|notice)$/), {}]);
    expect(Buffer.byteLength(raw)).toBeLessThan(60_000);
    expect(body.body).not.toMatch(/\B@room/);
    return body.body;
  },
  pushover(url, { token, user, title, message, priority, html, url: link = "" }) {
    expect([url.pathname, html]).toEqual(["/1/messages.json", undefined]);
    expect(`${token} ${user}`).toMatch(/^[A-Za-z0-9]{30} [A-Za-z0-9]{30}$/);
    expect([-2, -1, 0, 1]).toContain(priority);
    expect([title.length <= 250, message.length > 0, message.length <= 1024, link.length <= 512]).not.toContain(false);
    return `${title}\n${message}`;
  },
};

/** The path and query that each takes. */
export const pathFor = (format) =>
  ({
    telegram: "/bot1:A-b/sendMessage?chat_id=-42",
    matrix: "/_matrix/client/v3/rooms/!r:example.com",
    pushover: `/1/messages.json?token=${"t".repeat(30)}&user=${"u".repeat(30)}`,
    apprise: "/notify/home",
  })[format] ?? `/${format}`;

export const PEOPLE_FORMATS = Object.keys(SERVICES);

export function shownBy(format, url, raw) {
  const shown = SERVICES[format](new URL(url, "http://127.0.0.1"), JSON.parse(raw), raw);
  expect(shown.isWellFormed()).toBe(true);
  expect(shown).not.toMatch(/:\/\/|(?!\n)\p{Cc}|\u202e/u);
  return shown.replaceAll("\u200b", "");
}
