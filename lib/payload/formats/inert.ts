const LOOK_ALIKES: Record<string, string> = { "*": "∗", _: "ˍ", "~": "∼", "`": "ˋ" };

/**
 * For text that any of several chats may show: they share no way to escape. So what marks text up gives way to a
 * look-alike (but for an underscore inside a word, which marks nothing), and a zero-width space breaks up mentions,
 * links, emoji, lists and tables.
 */
export const inert = (text: string): string =>
  text
    .replace(/[*~`]|(?<![a-z\d])_|_(?![a-z\d])/gi, (mark) => LOOK_ALIKES[mark] as string)
    .replace(/[@#\\]|\](?=[([:])|\|(?=\|)|:(?=[\w+-]+:)|^(?=[-+=|:]|\d+[.)] )/gm, "$&\u200b");
