import type { SourceKind } from "../kind";
import { joined, levelOfColour, type Members, table, tables, text } from "../values";

export const discord: SourceKind = {
  label: "Anything that posts to Discord",
  describes: { type: "`message`" },
  freeText: true,
  setup: [
    {
      sender: "Any",
      steps: [{ text: "Enter this wherever it asks for a Discord webhook's URL.", paste: "{address}" }],
    },
  ],
  answer: { status: 204, text: "" },
  read(_request, { fields }) {
    const embeds = tables(fields.embeds);
    const [first = {}] = embeds;
    const title = text(first.title) ?? text(table(first.author).name);
    const message = joined([text(fields.content), ...embeds.flatMap(embedLines).filter((line) => line !== title)]);
    return title || message ? [{ title, message, level: levelOfColour(first.color), link: text(first.url) }] : [];
  },
};

function embedLines(embed: Members): (string | undefined)[] {
  const members = tables(embed.fields).map(({ name, value }) => joined([text(name), text(value)], ": "));
  return [text(embed.title), text(embed.description), ...members];
}
