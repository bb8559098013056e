const GRAPHEMES = new Intl.Segmenter("en", { granularity: "grapheme" });

interface Fitting {
  /** How a service wants text written. It is applied after the cut, so that a cut never splits an escape. */
  escape?: (text: string) => string;
  /** The room that text takes; UTF-16 units unless set. */
  measure?: (text: string) => number;
}

/** Escapes `text` and fits it in `limit`. A cut falls between characters as a reader sees them, and ends in "…". */
export function cut(text: string, limit: number, fitting: Fitting = {}): string {
  const { escape: write = (piece) => piece, measure = (piece) => piece.length } = fitting;
  // Nothing past this can fit, and segmenting a long text is slow.
  const head = text.slice(0, limit + 2);
  const whole = write(head);
  if (measure(whole) <= limit) return whole;
  const characters = GRAPHEMES.segment(head);
  const cutAt = (end: number): string => `${write(head.slice(0, characters.containing(end)?.index))}…`;
  // A binary search for the longest start that fits.
  let [fits, tooLong] = [0, head.length];
  while (tooLong - fits > 1) {
    const middle = Math.floor((fits + tooLong) / 2);
    if (measure(cutAt(middle)) <= limit) fits = middle;
    else tooLong = middle;
  }
  return cutAt(fits);
}
