import type { EventLevel } from "@/lib/events/wording";
import type { Body } from "../body";
import type { SourceKind, SourceRequest } from "../kind";
import { emojiNamed, withoutMarkup } from "../plain";
import { joined, type Members, text } from "../values";

/** The priorities that stand for each level. 3, `default`, states none. */
const PRIORITIES: [RegExp, EventLevel][] = [
  [/^(5|max|urgent)$/i, "urgent"],
  [/^(4|high)$/i, "problem"],
  [/^(2|low|1|min)$/i, "quiet"],
];
/** The members of a message in JSON, and the further names that each has as a header or in the query. */
const NAMES = {
  title: ["t"],
  message: ["m"],
  priority: ["prio", "p"],
  tags: ["tag", "ta"],
  click: [],
  markdown: ["md"],
  attach: ["a"],
  filename: ["file", "f"],
};
const PUBLISHES_WITH_GET = /(^|\/)(publish|send|trigger)$/;

export const ntfy: SourceKind = {
  label: "Anything that posts to ntfy",
  describes: { type: "`message`" },
  freeText: true,
  setup: {
    Any: [
      { text: "Enter this as the ntfy server's URL, with any topic.", paste: "{address}" },
      { text: "If it takes no path in the URL, leave the path out and enter this as the topic.", paste: "{key}" },
      {
        text: "Or try it.",
        paste: 'curl -H "Title: Disk full" -H "Priority: high" -d "sda is at 97%" {address}/alerts',
      },
    ],
    Apprise: [{ text: "Use this URL, with ntfys:// for https.", paste: "ntfy://{host}:{port}/{key}?mode=private" }],
  },
  methods: ["GET", "POST", "PUT"],
  answer: ({ rest, now }, { event_id, title, message, data }) => ({
    status: 200,
    body: {
      id: event_id.replaceAll("-", "").slice(0, 12),
      time: Math.floor(now / 1000),
      event: "message",
      topic: rest.split("/")[0] || text(JSON.parse(data).topic),
      title,
      message,
    },
  }),
  // Any other GET checks the server or subscribes, and must not become an event.
  inquiry({ method, rest }) {
    if (method !== "GET" || PUBLISHES_WITH_GET.test(rest)) return undefined;
    if (rest === "v1/health") return { status: 200, body: { healthy: true } };
    return { status: 404, body: { code: 40401, http: 404, error: "This address only takes messages." } };
  },
  read(request, body) {
    // Only at the root is JSON a message's members. At a topic, it is the text.
    const isJson = request.rest === "" && body.data === body.text;
    const said = isJson ? { ...parameters(request), ...body.fields } : asMembers(request, body);
    const isMarkdown = [true, "1", "yes", "true"].includes(said.markdown as string);
    const written = isMarkdown ? withoutMarkup(text(said.message)) : text(said.message);
    const file = text(said.attach) ?? text(said.filename);
    const tags = Array.isArray(said.tags) ? said.tags : (text(said.tags)?.split(",") ?? []);
    const emoji = tags.slice(0, 10).map((tag) => emojiNamed(text(tag) ?? ""));
    return [
      {
        data: isJson ? body.data : JSON.stringify(said),
        title: text(said.title) && joined([...emoji, text(said.title)], " "),
        message: joined([written, file && `File: ${file}`]) ?? "triggered",
        level: PRIORITIES.find(([names]) => names.test(text(said.priority) ?? ""))?.[1],
        link: text(said.click),
      },
    ];
  },
};

/** A request to a topic, as the JSON that says the same. The body is the message, unless it is a file. */
function asMembers(request: SourceRequest, body: Body): Members {
  const given = parameters(request);
  const isFile = given.filename !== undefined && given.attach === undefined;
  return {
    topic: text(request.rest.split("/")[0]),
    ...(/^text\/markdown/i.test(request.header("content-type")) && { markdown: true }),
    ...given,
    message: (!isFile && text(body.text)) || text(given.message)?.replaceAll("\\n", "\n"),
    size: isFile ? request.bytes.length : undefined,
  };
}

/** Each from its header, with or without `X-`, or else from the query. */
function parameters({ header, query }: SourceRequest): Members {
  const entries = Object.entries(NAMES).map(([name, others]) => {
    const names = [`x-${name}`, name, ...others];
    // Browsers and proxies add a `Priority` of HTTP's own, such as "u=1, i".
    const headers = names.map((one) => decodeHeader(header(one))).filter((value) => !/^u=\d/.test(value));
    return [name, [...headers, ...names.map((one) => query.get(one))].find(Boolean)];
  });
  return Object.fromEntries(entries.filter(([, value]) => value));
}

/** Node reads a header's bytes as Latin-1. ntfy takes them as UTF-8, and as RFC 2047's encoded words in UTF-8. */
function decodeHeader(value: string): string {
  const bytes = value.replace(/=\?utf-8\?([bq])\?([^?]*)\?=(\s+(?==\?))?/gi, (_, encoding: string, words: string) =>
    encoding.toLowerCase() === "b"
      ? Buffer.from(words, "base64").toString("latin1")
      : words
          .replaceAll("_", " ")
          .replace(/=([\da-f]{2})/gi, (_code, hex) => Buffer.from(hex, "hex").toString("latin1")),
  );
  return Buffer.from(bytes, "latin1").toString();
}
