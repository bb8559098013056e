// A message may hold anybody's words. Its web addresses must open, and nothing else in it may have an effect in a chat.

const IN_ADDRESS = String.raw`[\p{L}\p{N}_.~:/?#@!$&'*+,;=%-]`;
/** It takes in an IPv6 host and pairs of parentheses, and leaves out the punctuation of the sentence around it. */
const ADDRESS = new RegExp(
  String.raw`(https?://(?:\[[\da-f:]+\]|[\p{L}\p{N}])(?:${IN_ADDRESS}|\(${IN_ADDRESS}*\))*(?<![.,:;!?'*~]))`,
  "iu",
);

type Rewrite = (text: string) => string;

/** Rewrites the addresses in a text in one way, and the words around them in another. */
export function aroundAddresses(text: string, words: Rewrite, address: Rewrite = String): string {
  return text
    .split(ADDRESS)
    .map((piece, index) => (index % 2 ? address(piece) : words(piece)))
    .join("");
}

export function addressesIn(text: string): string[] {
  return text.split(ADDRESS).filter((_, index) => index % 2);
}

/** Percent-encodes the marks that a chat would act on. The address still leads to the same page. */
export function encodeMarks(address: string, marks: RegExp): string {
  return address.replace(marks, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** Puts a zero-width space, which no reader sees, after each of the marks outside an address. No address keeps an `@`. */
export function breakUp(text: string, marks: RegExp): string {
  return aroundAddresses(
    text,
    (words) => words.replace(marks, "$&\u200b"),
    (address) => encodeMarks(address, /@/g),
  );
}

const LOOK_ALIKES: Record<string, string> = { "*": "∗", _: "ˍ", "~": "∼", "`": "ˋ" };
/** An underscore inside a word marks nothing. */
const EMPHASIS = /[*~`]|(?<![a-z\d])_|_(?![a-z\d])/gi;

/**
 * For text that any of several chats may show: they share no way to escape. So what marks text up gives way to a
 * look-alike, and mentions, links, emoji, lists and tables are broken up.
 */
export function withoutMarkdown(text: string): string {
  const plain = aroundAddresses(
    text,
    (words) => words.replace(EMPHASIS, (mark) => LOOK_ALIKES[mark] as string),
    (address) => encodeMarks(address, EMPHASIS),
  );
  return breakUp(plain, /[@#\\]|\](?=[([:])|\|(?=\|)|:(?=[\w+-]+:)|^(?=[-+=|:]|\d+[.)] )/gm);
}

/**
 * The lines that end a message of plain text, which a format adds after it has cut the rest. The message's own link is
 * left out if the two would take more than half of `limit`.
 */
export function linkLines(
  { link, acknowledge }: { link?: string; acknowledge?: string },
  limit = Infinity,
  write: Rewrite = String,
): string {
  const last = acknowledge ? `\nAcknowledge: ${write(acknowledge)}` : "";
  const both = link ? `\n${write(link)}${last}` : last;
  return both.length <= limit / 2 ? both : last;
}
