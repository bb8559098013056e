import type { SourceKind } from "../kind";
import { withoutMarkup } from "../plain";
import { type Members, table, text } from "../values";

export const gotify: SourceKind = {
  label: "Anything that posts to Gotify",
  describes: { type: "`message`" },
  freeText: true,
  setup: {
    Any: [
      { text: "Enter this as the Gotify server's URL, with any token.", paste: "{address}" },
      {
        text: "Or try it.",
        paste: 'curl -F "title=Disk full" -F "message=sda is at 97%" -F priority=8 {address}/message',
      },
    ],
    Apprise: [{ text: "Use this URL, with gotifys:// for https.", paste: "gotify://{host}:{port}/in/{key}/any" }],
  },
  answer: ({ now }, { title, message, data, occurred_at }) => ({
    status: 200,
    body: {
      id: Math.floor(now / 1000),
      appid: 1,
      title,
      message,
      priority: Number(text(JSON.parse(data).priority)) || 0,
      date: occurred_at,
    },
  }),
  inquiry: ({ method, rest }) =>
    method === "GET" && rest === "health" ? { status: 200, body: { health: "green", database: "green" } } : undefined,
  read({ query }, { fields }) {
    const said = (name: string): string | undefined => text(fields[name]) ?? text(query.get(name));
    const message = said("message");
    if (!message) return [];
    const extras: Members = table(fields.extras);
    const isMarkdown = table(extras["client::display"]).contentType === "text/markdown";
    const priority = Number(said("priority"));
    return [
      {
        title: said("title"),
        message: isMarkdown ? withoutMarkup(message) : message,
        level: priority >= 10 ? "urgent" : priority >= 8 ? "problem" : undefined,
        link: text(table(table(extras["client::notification"]).click).url),
      },
    ];
  },
};
