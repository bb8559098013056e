import type { SourceKind } from "../kind";
import { withoutMarkup } from "../plain";
import { joined, levelOfColour, type Members, table, tables, text } from "../values";

const ENTITIES = new Map(Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', "#x27": "'", "#39": "'" }));
const COLOURS = new Map(Object.entries({ danger: "problem", warning: "problem", good: "good" } as const));

export const slack: SourceKind = {
  label: "Anything that posts to Slack",
  describes: { type: "`message`" },
  freeText: true,
  setup: {
    TrueNAS: [
      {
        text: "In Alert Settings, add an alert service of the type Slack with this Webhook URL. Its alerts carry no level, so the URL gives one.",
        paste: "{address}?level=problem",
      },
    ],
    Others: [{ text: "Enter this wherever it asks for a Slack or Mattermost webhook.", paste: "{address}" }],
  },
  answer: () => ({ status: 200, body: "ok" }),
  read(_request, { fields }) {
    const attachments = tables(fields.attachments);
    const blocks = [fields, ...attachments].flatMap((holder) => tables(holder.blocks));
    const heading = blocks.find(({ type }) => type === "header");
    const [first = {}] = attachments;
    const title = heading ? textOf(heading.text) : text(first.title);
    const lines = [
      text(fields.text),
      ...blocks.filter((block) => block !== heading).flatMap(blockLines),
      ...attachments.flatMap(attachmentLines),
    ];
    // `text` often repeats a block, for clients that show none.
    const message = joined([...new Set(lines)].filter((line) => line !== title));
    if (!title && !message) return [];
    const colour = text(first.color) ?? "";
    return [
      {
        title: withoutMarkup(plain(title)),
        message: withoutMarkup(plain(message)),
        level: COLOURS.get(colour) ?? levelOfColour(Number.parseInt(colour.replace("#", ""), 16)),
        link: plain(text(first.title_link) ?? /<(https?:[^<>|]+)/.exec(message ?? "")?.[1]),
      },
    ];
  },
};

const textOf = (value: unknown): string | undefined => text(value) ?? text(table(value).text);

function richWords({ type, name, url, text: words }: Members): string | undefined {
  return type === "emoji" ? `:${text(name) ?? ""}:` : joined([textOf(words), text(url)], " ");
}

function blockLines(block: Members): (string | undefined)[] {
  // Rich text has its words one level further down.
  const elements = tables(block.elements).map(
    (element) => textOf(element.text) ?? joined(tables(element.elements).map(richWords), " "),
  );
  return [textOf(block.text), ...tables(block.fields).map(textOf), ...elements];
}

function attachmentLines(attachment: Members): (string | undefined)[] {
  const members = tables(attachment.fields).map(({ title, value }) => joined([text(title), text(value)], ": "));
  const lines = [text(attachment.pretext), text(attachment.title), text(attachment.text), ...members];
  return lines.some(Boolean) ? lines : [text(attachment.fallback)];
}

/** Undoes Slack's links, mentions, dates and escapes, and the two more escapes that TrueNAS writes. */
function plain(markup: string | undefined): string | undefined {
  return markup
    ?.replace(/<((?:https?|mailto):[^<>|]+)(?:\|([^<>]*))?>/g, (_, url, label) => (label ? `${label} (${url})` : url))
    .replace(/<[!#@]([^<>|]+)(?:\|([^<>]*))?>/g, (_, name, label) => label ?? name)
    .replace(/&(#?\w{2,4});/g, (entity, name) => ENTITIES.get(name) ?? entity);
}
