import type { SourceKind } from "../kind";
import { withoutMarkup } from "../plain";
import { joined, levelOfColour, type Members, table, tables, text } from "../values";

export const discord: SourceKind = {
  label: "Anything that posts to Discord",
  describes: { type: "`message`" },
  freeText: true,
  setup: {
    Any: [{ text: "Enter this wherever it asks for a Discord webhook's URL.", paste: "{address}" }],
  },
  answer: ({ query, now }, { message }) =>
    query.get("wait")?.toLowerCase() === "true"
      ? { status: 200, body: { id: String(now), content: message ?? "" } }
      : { status: 204 },
  // Uptime Kuma asks for the webhook's avatar before each message.
  inquiry: ({ method }) =>
    method === "GET" ? { status: 200, body: { type: 1, id: "0", name: "Tierhook", avatar: null } } : undefined,
  read(_request, { fields }) {
    const embeds = tables(fields.embeds);
    const [first = {}] = embeds;
    const title = text(first.title) ?? text(table(first.author).name);
    const message = joined([text(fields.content), ...embeds.flatMap(embedLines).filter((line) => line !== title)]);
    if (!title && !message) return [];
    return [{ title: plain(title), message: plain(message), level: levelOfColour(first.color), link: text(first.url) }];
  },
};

function embedLines(embed: Members): (string | undefined)[] {
  const members = tables(embed.fields).map(({ name, value }) => joined([text(name), text(value)], ": "));
  return [text(embed.title), text(embed.description), ...members];
}

/** Discord also has marks for a time, a server's own emoji, and an address that gets no preview. */
function plain(markup: string | undefined): string | undefined {
  return withoutMarkup(markup?.replace(/<(https?:[^\s<>]+)>/g, "$1"))
    ?.replace(/<t:(\d{1,11})(:\w)?>/g, (_, seconds) => new Date(seconds * 1000).toUTCString())
    .replace(/<a?:(\w+):\d+>/g, "$1");
}
