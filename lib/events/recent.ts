const LARGE = 64 * 1024;
const MOST_TEXTS = 8;
const MOST_CHARACTERS = 16 * 1024 * 1024;

/**
 * Remembers what `read` made of the last few large texts, since every target reads the same event in turn.
 * The garbage collector may take all of it back, so an idle process holds none.
 */
export function onceIfLarge<Result>(read: (text: string) => Result): (text: string) => Result {
  let kept: WeakRef<{ text: string; result: Result }[]> | undefined;
  return (text) => {
    if (text.length < LARGE) return read(text);
    const recent = kept?.deref() ?? [];
    const entry = recent.find((one) => one.text === text) ?? { text, result: read(text) };
    let room = MOST_CHARACTERS;
    const fitting = [entry, ...recent.filter((one) => one !== entry)].filter((one, index) => {
      room -= one.text.length;
      return room >= 0 && index < MOST_TEXTS;
    });
    kept = new WeakRef(fitting);
    return entry.result;
  };
}
